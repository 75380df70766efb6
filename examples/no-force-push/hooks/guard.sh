#!/bin/bash
# Refuses a forced push. guard.py is its port, and needs no jq.
command=$(jq -r '.tool_input.command // ""' 2>/dev/null) || exit 0
case " $command " in
*" git push"*" --force "* | *" git push"*" -f "*)
  reason="[BLOCK] A forced push rewrites shared history. Use --force-with-lease."
  echo "$reason"
  echo "$reason" >&2
  exit 2
  ;;
esac
