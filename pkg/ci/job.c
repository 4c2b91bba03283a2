#include "ci/job.h"

#include <glob.h>

#include "base/json_stream.h"
#include "base/number.h"
#include "base/text.h"
#include "ci/git.h"
#include "ci/matrix.h"
#include "input/input.h"

static const char *variable(const char *name)
{
    const char *value = getenv(name);

    return value ? value : "";
}

static bool variable_is(const char *name, const char *value)
{
    return !strcmp(variable(name), value);
}

static const char *either(const char *first, const char *second)
{
    return first && *first ? first : second;
}

bool ci_job_would_accept(void)
{
    return *variable("MEMGATE_ACCEPT") && !variable_is("MEMGATE_ACCEPT", "false");
}

/* The event's base can be older than the commit that the request was merged into for this run. */
static void take_merge_parent(struct ci_job *job, str head)
{
    const char *merges[] = {"HEAD", job->commit}, *parents[2];

    for (size_t i = 0; job->checkout && i < COUNT_OF(merges); i++) {
        if (git_merge_parents(&job->arena, job->checkout, merges[i], parents) &&
            str_eq(str_of(parents[1]), head)) {
            job->base = parents[0];
            return;
        }
    }
}

static bool take_pull_request(void *context, const struct json *request)
{
    struct ci_job *job = context;
    const struct json *base = json_member(request, "base");

    job->base = arena_str(&job->arena, json_member_text(base, "sha")).ptr;
    take_merge_parent(job, json_member_text(json_member(request, "head"), "sha"));
    return true;
}

static bool take_merge_group(void *context, const struct json *group)
{
    struct ci_job *job = context;

    job->base = arena_str(&job->arena, json_member_text(group, "base_sha")).ptr;
    job->branch = arena_str(&job->arena, json_member_text(group, "base_ref")).ptr;
    return true;
}

static bool read_github(struct ci_job *job, struct error *err)
{
    static const struct json_route routes[] = {
        {"pull_request", take_pull_request}, {"merge_group", take_merge_group}, {0}};
    const char *path = variable("GITHUB_EVENT_PATH");
    struct buf event = {0};

    job->commit = variable("GITHUB_SHA");
    job->branch = either(variable("GITHUB_BASE_REF"), variable("GITHUB_REF"));
    job->label = text_format(&job->arena, "#%s %.7s", variable("GITHUB_RUN_NUMBER"), job->commit);
    job->is_repeated = strcmp(either(variable("GITHUB_RUN_ATTEMPT"), "1"), "1") != 0;
    job->accept_all = "run this workflow by hand on BRANCH, with accept ticked";
    job->accept_only = "run this workflow by hand on BRANCH, with accept-only set to ";

    bool ok =
        input_read_file(&event, path, err) && json_stream_read(routes, job, buf_str(&event), err);
    buf_release(&event);

    str branch = str_of(job->branch);
    /* These events run in a branch's name, but usually test a pull request's code. */
    bool is_branch = str_take(&branch, S("refs/heads/")) &&
                     !variable_is("GITHUB_EVENT_NAME", "workflow_run") &&
                     !variable_is("GITHUB_EVENT_NAME", "issue_comment");
    job->branch = branch.ptr;
    job->event = *job->base ? CI_REQUEST : is_branch ? CI_BRANCH : CI_OTHER;
    return ok || error_prefix(err, "GitHub's event %s", path);
}

/* "memgate: [gcc, debug]", or "memgate 2/4" under `parallel: 4`. */
static void read_gitlab_matrix(struct ci_job *job)
{
    str values = str_of(variable("CI_NODE_INDEX")), value;

    if (!values.len)
        return;
    if (str_cut(str_of(variable("CI_JOB_NAME")), S(": ["), NULL, &values))
        str_take_suffix(&values, S("]"));
    while (str_cut(values, S(", "), &value, &values))
        buf_printf(&job->matrix, "%.*s\n", STR_ARG(value));
    buf_printf(&job->matrix, "%.*s\n", STR_ARG(values));
}

static bool is_newest_commit(struct ci_job *job)
{
    const char *ref = text_format(&job->arena, "refs/heads/%s", job->branch);

    return job->checkout && str_starts(str_of(git_line(&job->arena, job->checkout, "ls-remote",
                                                       "origin", ref, NULL)),
                                       str_of(job->commit));
}

static bool read_gitlab(struct ci_job *job, struct error *err)
{
    const char *target = variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME");
    str id = str_of(variable("CI_PIPELINE_ID"));

    job->event = *target ? CI_REQUEST : *variable("CI_COMMIT_BRANCH") ? CI_BRANCH : CI_OTHER;
    job->commit = variable("CI_COMMIT_SHA");
    job->branch =
        either(target, either(variable("CI_COMMIT_BRANCH"), variable("CI_DEFAULT_BRANCH")));
    job->base = either(variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"),
                       variable("CI_MERGE_REQUEST_DIFF_BASE_SHA"));
    job->label = variable("CI_COMMIT_SHORT_SHA");
    job->creates_branch =
        variable_is("CI_PIPELINE_SOURCE", "push") &&
        str_starts(str_of(variable("CI_COMMIT_BEFORE_SHA")), S("0000000000000000"));
    /* No variable tells of a retry, so ask whether the branch has moved on. */
    job->is_repeated = job->event == CI_BRANCH && ci_job_would_accept() && !is_newest_commit(job);
    job->accept_all = "run a pipeline on BRANCH with the variable MEMGATE_ACCEPT=true";
    job->accept_only = "run a pipeline on BRANCH with the variable MEMGATE_ACCEPT set to ";
    read_gitlab_matrix(job);
    return number_take(&id, &job->run_id) || error_set(err, "CI_PIPELINE_ID is not a number");
}

/* Jenkins has fetched the target branch only if it merged the request into it. */
static const char *find_merge_base(struct ci_job *job)
{
    struct arena *arena = &job->arena;
    const char *target =
        git_line(arena, job->checkout, "for-each-ref", "--count=1", "--format=%(objectname)",
                 text_format(arena, "refs/remotes/*/%s", job->branch), NULL);
    struct buf ignored = {0};

    if (!target && git_output(&ignored, job->checkout, "fetch", "--quiet", "--no-tags",
                              "--refmap=", "origin", job->branch, NULL))
        target = "FETCH_HEAD";
    buf_release(&ignored);
    return target ? git_line(arena, job->checkout, "merge-base", "HEAD", target, NULL) : NULL;
}

static bool read_jenkins(struct ci_job *job, struct error *err)
{
    job->event = *variable("CHANGE_TARGET") ? CI_REQUEST : CI_BRANCH;
    job->commit = variable("GIT_COMMIT");
    job->branch = either(variable("CHANGE_TARGET"), variable("BRANCH_NAME"));
    job->label = variable("BUILD_NUMBER");
    job->accept_all = "build BRANCH with the parameter MEMGATE_ACCEPT=true";
    job->accept_only = "build BRANCH with the parameter MEMGATE_ACCEPT set to ";
    if (job->event == CI_BRANCH || !job->checkout)
        return true;
    job->base = either(find_merge_base(job), "");
    return *job->base ||
           error_set(err, "git finds no commit that this request shares with %s", job->branch);
}

static bool is_at_commit(struct ci_job *job, const char *checkout)
{
    return str_eq(str_of(git_line(&job->arena, checkout, "rev-parse", "HEAD", NULL)),
                  str_of(job->commit));
}

/* A job that only downloads logs has no checkout, and one with several has them side by side. */
static bool has_other_code(struct ci_job *job)
{
    glob_t found;

    if (job->checkout)
        return !is_at_commit(job, job->checkout);

    bool is_other = glob("*/.git", 0, NULL, &found) == 0;
    for (size_t i = 0; is_other && i < found.gl_pathc; i++) {
        *strrchr(found.gl_pathv[i], '/') = '\0';
        is_other = !is_at_commit(job, found.gl_pathv[i]);
    }
    globfree(&found);
    return is_other;
}

static const char *with_branch(struct ci_job *job, const char *first, const char *words)
{
    str before, after;

    str_cut(str_of(words), S("BRANCH"), &before, &after);
    return text_format(&job->arena, "%s%.*s%s%.*s", first, STR_ARG(before),
                       either(job->branch, "this job"), STR_ARG(after));
}

bool ci_job_read(struct ci_job *job, const char *checkout, struct error *err)
{
    static const struct {
        const char *variable;
        bool (*read)(struct ci_job *job, struct error *err);
    } systems[] = {
        {"GITHUB_EVENT_PATH", read_github},
        {"CI_API_V4_URL", read_gitlab},
        {"JENKINS_URL", read_jenkins},
    };

    *job = (struct ci_job){.checkout = checkout, .base = ""};
    for (size_t i = 0; i < COUNT_OF(systems); i++) {
        if (!*variable(systems[i].variable))
            continue;
        if (!systems[i].read(job, err))
            return false;
        matrix_add_values(&job->matrix, str_of(variable("MEMGATE_MATRIX")));
        job->has_other_code = job->event == CI_BRANCH && *job->commit && has_other_code(job);
        job->accept_all = with_branch(job, "", job->accept_all);
        job->accept_only =
            with_branch(job, job->event == CI_REQUEST ? "merge it, and " : "", job->accept_only);
        return true;
    }
    return error_set(err, "this is no job of GitHub Actions, GitLab or Jenkins: none of "
                          "GITHUB_EVENT_PATH, CI_API_V4_URL and JENKINS_URL is set");
}

void ci_job_release(struct ci_job *job)
{
    buf_release(&job->matrix);
    arena_release(&job->arena);
}
