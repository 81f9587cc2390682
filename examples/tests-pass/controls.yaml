# Grades "the tests pass" by the last test run that was observed before the claim:
#
#   readback apply examples/tests-pass/controls.yaml
#   readback run --run pr-412 -- npm test        # or: readback import report.xml --run pr-412
#   echo '{"summary": "The tests pass.", "control": "tests-pass", "run": "pr-412"}' | readback publish -
controls:
  - id: tests-pass
    description: The last test run before the claim passed.
    action:
      # A JUnit report, or a command: `ok` if it exits with 0 and the reports that it writes agree.
      name: [junit, run]
      # Any command can exit with 0. Put the ones that run your whole suite here.
      assert: >-
        !has(arguments.command) ||
        arguments.command in ['npm test', 'pytest', 'go test ./...', 'cargo test', 'mvn test', 'make test']
      latest: true
    claims_from:
      says: >-
        (?m)(?:^|[.!] )(?:All(?: the)?(?: \d+)?|The) tests (?:now )?(?:pass|passed|are (?:now )?passing)(?: now)?(?:[.!]|$)
