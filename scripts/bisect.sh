#!/bin/sh
# The path that the manual gives for this program.
exec bash "$(dirname "$0")/shell/bisect.sh" "$@"
