#include "ci/plan.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/atomic_file.h"
#include "base/number.h"
#include "base/sink.h"
#include "base/text.h"
#include "ci/git.h"
#include "ci/matrix.h"
#include "input/input.h"
#include "model/results.h"

static const char *from_here(const char *path)
{
    char *here = getcwd(NULL, 0);
    str rest = str_of(path);
    bool is_below = here && str_take(&rest, str_of(here)) && str_take(&rest, S("/"));

    free(here);
    return is_below ? rest.ptr : path;
}

bool ci_plan_read_job(struct ci_plan *plan, const char *baseline, struct error *err)
{
    const char *path = from_here(baseline ? baseline : CI_BASELINE_FILE);
    const char *ending = strstr(str_base_name(str_of(path)).ptr, ".json");
    str stem = ending ? (str){path, (size_t)(ending - path)} : str_of(path);

    plan->shared_path = path;
    if (!ci_job_read(&plan->job, git_find_checkout(&plan->arena, &path), err))
        return false;
    plan->baseline_path = text_format(&plan->arena, "%s%s",
                                      matrix_name(&plan->arena, stem, buf_str(&plan->job.matrix)),
                                      ending ? ending : "");
    return true;
}

/* A request can edit the baseline, so the copy in its base commit counts. */
static bool read_committed(struct ci_plan *plan, const char *path, bool *exists, struct error *err)
{
    const struct ci_job *job = &plan->job;
    struct buf entry = {0};

    *exists = access(path, F_OK) == 0;
    if (job->event != CI_REQUEST)
        return !*exists || input_read_file(&plan->committed, path, err) ||
               error_prefix(err, "baseline %s", path);
    if (!job->checkout)
        return !*exists || error_set(err,
                                     "the target branch's %s cannot be read without a git checkout "
                                     "here; install git before the job checks out",
                                     path);
    git_find_checkout(&plan->arena, &path);

    bool ok =
        *path == '/' || git_output(&entry, job->checkout, "ls-tree", job->base, "--", path, NULL);
    *exists = entry.len > 0;
    buf_release(&entry);
    ok =
        ok && (!*exists || git_output(&plan->committed, job->checkout, "cat-file", "blob",
                                      text_format(&plan->arena, "%s:./%s", job->base, path), NULL));
    return ok || error_set(err, "git cannot read the target branch's %s", path);
}

bool ci_plan_read_checkout(struct ci_plan *plan, struct error *err)
{
    const struct ci_job *job = &plan->job;

    if (job->event == CI_REQUEST && job->checkout &&
        !(git_need_commit(job->checkout, job->base) &&
          git_output(&plan->changed, job->checkout, "diff", "--name-only", "--no-renames",
                     job->base, "HEAD", "--", NULL)))
        return error_set(err, "git cannot fetch the base commit %s, so its baseline is unknown",
                         job->base);
    return read_committed(plan, plan->baseline_path, &plan->is_committed, err);
}

static bool refuse_shared_baseline(struct ci_plan *plan, struct error *err)
{
    bool is_shared = false;

    if (plan->is_committed || !strcmp(plan->shared_path, plan->baseline_path))
        return true;
    return read_committed(plan, plan->shared_path, &is_shared, err) &&
           (!is_shared ||
            error_set(err,
                      "the jobs of this matrix would share %s, so one could hide another's leaks; "
                      "commit this job's as %s",
                      plan->shared_path, plan->baseline_path));
}

struct fetched {
    bool has_failed;
    int64_t run_id; /* Of the run that stored it, where the job's system needs that. */
};

/* A first line that is only a number is the run's id. */
static bool read_fetched(struct ci_plan *plan, const char *folder, const char *name,
                         struct fetched *fetched, struct error *err)
{
    const char *path = text_format(&plan->arena, "%s/%s", folder, name);
    struct buf file = {0};

    *fetched = (struct fetched){0};
    plan->last.len = 0;
    if (access(path, F_OK) != 0)
        return true;

    bool ok = input_read_file(&file, path, err) || error_prefix(err, "%s", path);
    str results = buf_str(&file);
    fetched->has_failed = !file.len;
    number_take(&results, &fetched->run_id);
    buf_add(&plan->last, results);
    buf_release(&file);
    return ok;
}

/* A branch that has results may have fixed what the default branch accepts, so it keeps its own. */
static bool read_last_results(struct ci_plan *plan, const char *folder, struct fetched *own,
                              struct error *err)
{
    struct fetched of_default;

    if (!read_fetched(plan, folder, "results.json", own, err))
        return false;

    /* A deleted branch of the same name may have left some. */
    bool is_left_over = plan->job.creates_branch && own->run_id < plan->job.run_id;
    return own->has_failed || (plan->last.len && !is_left_over) ||
           read_fetched(plan, folder, "default.json", &of_default, err);
}

static bool speaks_for_branch(const struct ci_job *job)
{
    return job->event == CI_BRANCH && !job->has_other_code;
}

static bool decide_to_accept(struct ci_plan *plan, bool is_overtaken, struct error *err)
{
    if (!ci_job_would_accept())
        return true;
    if (!speaks_for_branch(&plan->job))
        return error_set(err,
                         "only a run of a branch's own commit can accept; a pull request cannot");
    if (plan->is_committed)
        return error_set(err,
                         "the baseline is committed; to accept more, commit a new %s, made with "
                         "--accept --write-baseline",
                         plan->baseline_path);
    if (is_overtaken || plan->job.is_repeated)
        vec_push(&plan->warnings, "This run is repeated or overtaken, so it accepts nothing: its "
                                  "findings may have been fixed since. Start a new run.");
    else
        plan->accept = getenv("MEMGATE_ACCEPT");
    return true;
}

bool ci_plan_make(struct ci_plan *plan, const char *folder, const char *baseline, struct error *err)
{
    const char *next_path = text_format(&plan->arena, "%s/next.json", folder);
    struct fetched own;

    if (unlink(next_path) != 0 && errno != ENOENT)
        return error_set(err, "cannot remove %s: %s", next_path, strerror(errno));
    if (!file_make_folder(folder, err) || !ci_plan_read_job(plan, baseline, err) ||
        !ci_plan_read_checkout(plan, err) || !refuse_shared_baseline(plan, err) ||
        !read_last_results(plan, folder, &own, err))
        return false;

    bool is_overtaken = (plan->job.run_id && own.run_id > plan->job.run_id) ||
                        str_eq(str_of(getenv("MEMGATE_STALE")), S("true"));
    if (!decide_to_accept(plan, is_overtaken, err))
        return false;
    /* Results that could not be fetched are still there, and only accepting may replace them. */
    if (speaks_for_branch(&plan->job) && !is_overtaken && (!own.has_failed || plan->accept))
        plan->next_path = next_path;
    if (own.has_failed)
        vec_push(&plan->warnings, "The last results could not be fetched. Run this job again.");
    if (plan->job.has_other_code)
        vec_push(&plan->warnings,
                 "The checkout is not at the commit that this run was started for, "
                 "so its results do not become the branch's baseline.");
    if (baseline && !plan->is_committed)
        vec_push(&plan->warnings,
                 "The baseline that is named is not committed, so the last results "
                 "are used.");
    return true;
}

static bool put_run_id_first(const char *path, int64_t run_id, struct error *err)
{
    struct buf text = {0};
    struct sink sink;

    buf_printf(&text, "%" PRId64 "\n", run_id);
    if (!input_read_file(&text, path, err)) {
        buf_release(&text);
        return false;
    }
    sink_open(&sink, path);
    buf_add(&sink.buf, buf_str(&text));
    buf_release(&text);
    return sink_close(&sink, err);
}

/* Results hand on only what was accepted, so those of a failed gate are safe to store. */
bool ci_plan_store(const struct ci_plan *plan, const struct run *run, struct error *err)
{
    if (!plan->next_path || !run->accepted.exists)
        return true;

    struct atomic_file file = atomic_file_begin(plan->next_path);
    bool ok = results_write(run, file.temporary, err) &&
              (!plan->job.run_id || put_run_id_first(file.temporary, plan->job.run_id, err)) &&
              atomic_file_commit(&file, err);

    atomic_file_release(&file);
    return ok || error_prefix(err, "cannot write %s", plan->next_path);
}

void ci_plan_release(struct ci_plan *plan)
{
    ci_job_release(&plan->job);
    buf_release(&plan->committed);
    buf_release(&plan->last);
    buf_release(&plan->changed);
    vec_release(&plan->warnings);
    arena_release(&plan->arena);
}
