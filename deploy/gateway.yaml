# Settings for the container and the systemd unit. config/gateway.yaml lists every key.
upstream:
  url: https://api.openai.com/v1
  api_key_env: UPSTREAM_API_KEY
server:
  access_key_env: GATEWAY_ACCESS_KEY
  allowed_hosts: [gateway] # each name by which clients reach it, besides localhost
