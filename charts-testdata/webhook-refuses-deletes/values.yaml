# An event, to make the webhook configuration a hook.
hook: ""
