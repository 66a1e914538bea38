# Names the ConfigMap.
generation: first
event: post-install
# "fail" and "hang" do so in the lab.
image: task
