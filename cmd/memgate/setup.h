/* Options become what the packages take. */
#ifndef MEMGATE_CMD_SETUP_H
#define MEMGATE_CMD_SETUP_H

#include "model/run.h"
#include "options.h"
#include "policy/policy.h"

bool setup_jobs(const struct options *options, int *jobs, struct error *err);
/* The policy file, if there is one, and then the options that add to it. */
bool setup_policy(const struct options *options, struct policy *policy, struct error *err);
/* Scans the PATH operands into `run`. */
bool setup_scan(const struct options *options, const struct policy *policy, struct run *run,
                struct error *err);

#endif
