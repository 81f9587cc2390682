#!/bin/sh
# Installs, on Debian and as root, the Chromium that `npm run test:browser` drives.
set -eu

if ! command -v chromium >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium fonts-liberation >/dev/null
fi
