# The API group of the Widget CRD, which must be there already.
group: example.com
