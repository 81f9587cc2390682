#!/bin/sh
# Installs, on Debian and as root, whatever `npm run test:cluster` and `test:faults` lack to run their servers as processes.
set -eu

has() { command -v "$1" >/dev/null; }

packages=
has java || packages="$packages default-jre-headless"
has mvn || packages="$packages maven"
has kcat || packages="$packages kcat"
has openssl || packages="$packages openssl"
dpkg -s libfaketime >/dev/null 2>&1 || packages="$packages libfaketime"
if [ -n "$packages" ]; then
  apt-get update -qq
  # shellcheck disable=SC2086
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $packages >/dev/null
fi

# Debian has no MinIO server; conda-forge does.
if ! has minio; then
  if ! has micromamba; then
    echo 'MinIO is missing. Put `minio` on the PATH, or install micromamba and run this again.' >&2
    exit 1
  fi
  micromamba create --yes --quiet --prefix /opt/minio --override-channels --channel conda-forge minio-server
  ln -sf /opt/minio/bin/minio /usr/local/bin/minio
fi
