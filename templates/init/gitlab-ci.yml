# Blocks a merge request that leaks more, or needs more memory, than its target branch, whose pipelines keep
# that baseline fresh. To make the first one, run a pipeline on that branch with MEMGATE_ACCEPT=true.
memgate:
  image: @IMAGE@
  stage: test
  # One job of a branch at a time, so that each is judged by the one before it.
  resource_group: $CI_JOB_NAME_SLUG-$CI_COMMIT_REF_SLUG
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH || $CI_COMMIT_REF_PROTECTED == "true"
  before_script:
    # EDIT: add what your project needs
    - apt-get update && apt-get install -y ca-certificates curl git @PACKAGES@
  script:
    - |
      @BUILD@
    - |
      rm -rf .memgate && mkdir .memgate
      @INSTALL@
    - |
      # The package registry keeps each branch's last results. GitLab gives out artifacts only of a pipeline that succeeded.
      registry() {
        file=$(printf '%s\n' "$1" "$CI_JOB_NAME" | sha256sum | cut -c1-16) && shift
        curl -sSL --retry 3 -w '%{http_code}' -H "JOB-TOKEN: $CI_JOB_TOKEN" "$@" \
          "$CI_API_V4_URL/projects/${CI_MERGE_REQUEST_PROJECT_ID:-$CI_PROJECT_ID}/packages/generic/memgate-results/1/$file" || echo broken
      }
      fetch() { case $(registry "$1" -o "$2") in 200) ;; 404) rm -f "$2" ;; *) : >"$2" ;; esac; }
      fetch "${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-${CI_COMMIT_BRANCH:-$CI_DEFAULT_BRANCH}}" .memgate/results.json
      fetch "$CI_DEFAULT_BRANCH" .memgate/default.json
      status=0
      memgate run --ci .memgate -- @TESTS@ || status=$?
      [ ! -f .memgate/next.json ] || [ "$(registry "$CI_COMMIT_BRANCH" -T .memgate/next.json -o /dev/null)" = 201 ] ||
        echo "The package registry refused these results. If it is turned off, or refuses duplicates, commit a baseline."
      exit $status
  artifacts:
    when: always
    expire_in: 90 days
    paths:
      - memgate-report/
    reports:
      junit: memgate-report/junit.xml
