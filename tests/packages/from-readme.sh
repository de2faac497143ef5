#!/bin/sh
# Runs as root in a fresh Debian 12, in a clone: types the README's first block of commands.
set -eux

sed -n '/^```sh$/,/^```$/ { /^```$/q; /^```/!p }' README.md >/tmp/commands
test -s /tmp/commands
sh -ex /tmp/commands
