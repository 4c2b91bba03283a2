# Compares each pipeline with the last successful one of the default branch.
# To accept today's findings, run a pipeline on that branch with MEMGATE_ACCEPT=true.
memgate:
  image: debian:12 # EDIT: an image with memgate, curl and what your tests need
  stage: test
  script:
    # EDIT: any command that leaves logs in logs/
    - mkdir -p logs && valgrind --leak-check=full --xml=yes --xml-file=logs/%p.xml ./test-program
    # 404 means a first run. Where job tokens may not read artifacts, commit a baseline instead.
    - |
      branch=${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-$CI_DEFAULT_BRANCH}
      url=$CI_API_V4_URL/projects/$CI_PROJECT_ID/jobs/artifacts/$branch/raw/memgate-report/results.json
      code=$(curl -sSL --retry 3 -o baseline.json -w '%{http_code}' "$url?job=$CI_JOB_NAME&job_token=$CI_JOB_TOKEN")
      case $code in
        200) ;;
        404) rm -f baseline.json ;;
        *) echo "The baseline could not be fetched: HTTP $code"; exit 2 ;;
      esac
    - |
      if [ "${MEMGATE_ACCEPT:-}" = true ] && [ "${CI_COMMIT_BRANCH:-}" = "$CI_DEFAULT_BRANCH" ]; then
        memgate check logs --quiet --write-baseline baseline.json || true
      fi
    - memgate check logs --baseline baseline.json --baseline-optional --label "$CI_COMMIT_SHORT_SHA"
  artifacts:
    when: always
    expire_in: 90 days
    paths:
      - memgate-report/
    reports:
      junit: memgate-report/junit.xml
