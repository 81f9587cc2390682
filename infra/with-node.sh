#!/bin/sh
# Runs a command with another version of Node, which micromamba fetches from conda-forge: infra/with-node.sh 24 npm test
set -eu

version=$1
shift
prefix="${XDG_CACHE_HOME:-$HOME/.cache}/readback/node-$version"
if [ ! -x "$prefix/bin/node" ]; then
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "nodejs=$version"
fi
export PATH="$prefix/bin:$PATH"
node --version
exec "$@"
