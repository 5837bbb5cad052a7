# A scripted slow model: a plan first, and a verdict once the prompt shows that the plan has run.
if grep -q 'echo Tuesday'; then
  echo '{"outcome": "achieved", "checks": [{"id": "r1", "met": true, "evidence": "The line was added"}]}'
else
  echo '{"requirements": ["Tuesday is added"], "steps": ["run \"echo Tuesday >> notes.txt\""], "done": true}'
fi
