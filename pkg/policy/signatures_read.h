/* The policy's `signatures:`. */
#ifndef MEMGATE_POLICY_SIGNATURES_READ_H
#define MEMGATE_POLICY_SIGNATURES_READ_H

#include "base/arena.h"
#include "model/settings.h"
#include "policy/yaml_reader.h"

/* `list` may be NULL. What `settings` gets lives in `arena`. */
bool signatures_read(struct yaml_reader *yaml, yaml_node_t *list, struct arena *arena,
                     struct settings *settings);

#endif
