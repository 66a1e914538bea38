# An event, to make the CRD a hook.
hook: ""
