# Written only to a volume that has no note yet.
note: ""
# Adds a pre-delete hook that prints the note.
backup: false
