# The configuration file that docker-compose.yml gives every role: sources, capabilities, providers, inboxes, alerts.
# Values can name the variables of .env.
capabilities: {}
