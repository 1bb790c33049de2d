# Three NATS servers, any one of which may be lost.
#   docker compose -f compose.yaml -f compose.cluster.yaml up -d

x-nats: &nats
  image: ${NATS_IMAGE:-nats:2}
  restart: unless-stopped
  working_dir: /run
  secrets: [nats-passwords.conf, nats.crt, nats.key, ca.crt]

x-client: &client
  environment:
    XSARENA_NATS: tls://nats:4222,tls://nats2:4222,tls://nats3:4222

services:
  nats:
    command: [-c, nats/cluster.conf, --store_dir, /data, --name, nats]
    secrets: [ca.crt]
  nats2:
    <<: *nats
    command: [-c, nats/cluster.conf, --store_dir, /data, --name, nats2]
    ports: ["${XSARENA_PUBLISH_NATS2:-127.0.0.1:4223}:4222"]
    volumes: ["./nats:/run/nats:ro", "nats2:/data"]
  nats3:
    <<: *nats
    command: [-c, nats/cluster.conf, --store_dir, /data, --name, nats3]
    ports: ["${XSARENA_PUBLISH_NATS3:-127.0.0.1:4224}:4222"]
    volumes: ["./nats:/run/nats:ro", "nats3:/data"]
  coordinator: *client
  worker: *client
  bridge: *client

volumes:
  nats2:
  nats3:
