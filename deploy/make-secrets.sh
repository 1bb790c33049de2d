#!/bin/sh
# Makes secrets/: a password for each NATS role, the console's token, and certificates.
# What exists is kept, but for the servers' certificate when names are given.
#
# Usage: make-secrets.sh [NAME_OR_ADDRESS]...   by which other machines reach NATS
set -eu

cd "$(dirname "$0")"
# The folder keeps others out. The files must be readable by each container's own user.
mkdir -p secrets
chmod 700 secrets
cd secrets
umask 022

random() { openssl rand -hex 24; }
quietly() { said=$("$@" 2>&1) || { echo "$said" >&2; exit 1; }; }

for role in coordinator worker bridge client monitor; do
    [ -s "$role.password" ] || random >"$role.password"
    echo "$(echo "$role" | tr '[:lower:]' '[:upper:]')_PASSWORD: \"$(cat "$role.password")\""
done >nats-passwords.conf

[ -s http.token ] || random >http.token
[ -s bridge.env ] ||
    printf 'XSARENA_BRIDGE_%s=%s\n' PAIRING_TOKEN "$(random)" API_KEY "$(random)" >bridge.env
touch openrouter.key openai.key

if [ ! -s ca.crt ]; then
    quietly openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 3650 \
        -subj '/CN=XSArena CA' -keyout ca.key -out ca.crt
    rm -f nats.crt
fi
if [ ! -s nats.crt ] || [ $# -gt 0 ]; then
    names=DNS:nats,DNS:nats2,DNS:nats3,DNS:localhost,IP:127.0.0.1
    for name in "$@"; do
        case $name in
        *:*) names=$names,IP:$name ;;
        *[!0-9.]*) names=$names,DNS:$name ;;
        *) names=$names,IP:$name ;;
        esac
    done
    # The servers of a cluster are also each other's clients.
    quietly openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 825 \
        -subj /CN=nats -CA ca.crt -CAkey ca.key -keyout nats.key -out nats.crt \
        -addext "subjectAltName=$names" -addext basicConstraints=CA:FALSE \
        -addext extendedKeyUsage=serverAuth,clientAuth
fi
echo "The secrets are in $(pwd)."
