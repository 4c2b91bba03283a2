#include "analyzers/memscope/show/tables.h"

#include "analyzers/common/steps/usage.h"

#define DEVICE_COLUMNS [AT_PROCESS] = {"Process", COLUMN_ID}, [AT_DEVICE] = {"Device", COLUMN_ID}
#define POOL_COLUMNS DEVICE_COLUMNS, [AT_POOL] = {"Pool"}

const struct table_kind memscope_pool_table = {
    "memscope.pools", "msMemScope pools",
    "Each pool's peak, its growth over the judged steps, and when that would fill the device.",
    CHART_NONE,
    COLUMNS(POOL_COLUMNS, {"Steps", COLUMN_COUNT}, {"Peak used", COLUMN_BYTES},
            {"Peak reserved", COLUMN_BYTES}, {"Device capacity", COLUMN_BYTES},
            {"Growth per step", COLUMN_BYTES}, {"Grows from step", COLUMN_ID},
            {"Steps left", COLUMN_COUNT}, {"Live blocks", COLUMN_COUNT},
            {"Live at end", COLUMN_BYTES}, {"Double mallocs", COLUMN_COUNT},
            {"Unmatched frees", COLUMN_COUNT})};

const struct table_kind memscope_step_table = STEP_TABLE("memscope.steps", "msMemScope steps");

const struct table_kind memscope_gap_table = {
    "memscope.gaps", "msMemScope gaps",
    "The steps with the lowest and the highest ratio of least to most memory used.", CHART_NONE,
    COLUMNS(POOL_COLUMNS, [GAP_LOWEST] = {"Min gap", COLUMN_PERCENT},
            {"Min gap least used", COLUMN_BYTES},
            {"Min gap step", COLUMN_ID}, [GAP_HIGHEST] = {"Max gap", COLUMN_PERCENT},
            {"Max gap least used", COLUMN_BYTES}, {"Max gap step", COLUMN_ID})};

const struct table_kind memscope_flagged_table = {
    "memscope.flagged", "msMemScope flagged blocks",
    "Blocks that outlived their step. msMemScope calls them all leaks.", CHART_NONE,
    COLUMNS(POOL_COLUMNS, [FLAGGED_ADDRESS] = {"Address", COLUMN_CODE},
            [FLAGGED_BYTES] = {"Size", COLUMN_BYTES}, [FLAGGED_KERNEL] = {"Kernel", COLUMN_ID},
            [FLAGGED_STEP] = {"Step", COLUMN_ID}, [FLAGGED_STATE] = {"State"},
            [FLAGGED_ORIGIN] = {"Origin", COLUMN_CODE})};

const struct table_kind memscope_unlisted_table = {
    "memscope.unlisted", "msMemScope unlisted blocks",
    "Flagged blocks past the most that are listed. Findings and metrics count them.", CHART_NONE,
    COLUMNS(POOL_COLUMNS, [UNLISTED_BLOCKS] = {"Blocks", COLUMN_COUNT},
            [UNLISTED_BYTES] = {"Size", COLUMN_BYTES})};

const struct table_kind memscope_peak_table = {
    "memscope.peak", "msMemScope live at peak",
    "What was live when the pool's use was highest, by owner, else by function or operator.",
    CHART_BARS,
    COLUMNS({"Owner", COLUMN_CODE, ROLE_LABEL}, {"Blocks", COLUMN_COUNT},
            {"Live", COLUMN_BYTES, ROLE_VALUE}, {"Share of peak", COLUMN_PERCENT})};

const struct table_kind memscope_inefficiency_table = {
    "memscope.inefficient", "msMemScope inefficient blocks",
    "Blocks that msMemScope found to be held for longer than they were used.", CHART_NONE,
    COLUMNS({"Inefficiency"}, {"Origin", COLUMN_CODE}, {"Blocks", COLUMN_COUNT},
            {"Largest", COLUMN_BYTES}, {"In all", COLUMN_BYTES})};

const struct table_kind memscope_oom_table = {
    "memscope.oom_blocks", "msMemScope blocks at OOM",
    "The largest blocks that were live when the device ran out of memory.", CHART_BARS,
    COLUMNS({"Origin", COLUMN_CODE, ROLE_LABEL}, {"Pool"}, {"Address", COLUMN_CODE},
            {"Size", COLUMN_BYTES, ROLE_VALUE})};

const struct table_kind memscope_mark_table = {
    "memscope.marks", "msMemScope marks", "The devices that the marks judged, and their rows' IDs.",
    CHART_NONE,
    COLUMNS(DEVICE_COLUMNS, [MARK_LEAKS] = {"Leaks", COLUMN_COUNT}, {"First mark", COLUMN_ID},
            {"Second mark", COLUMN_ID}, {"Third mark", COLUMN_ID})};

const struct table_kind memscope_hal_table = {
    "memscope.hal_leaks", "msMemScope HAL leaks",
    "Blocks allocated between the first two marks and not freed by the third.", CHART_NONE,
    COLUMNS(DEVICE_COLUMNS, [HAL_ADDRESS] = {"Address", COLUMN_CODE},
            [HAL_BYTES] = {"Size", COLUMN_BYTES}, [HAL_INDEX] = {"Index", COLUMN_ID})};
