/*
 * GoogleTest has users name a suite "...DeathTest" if its children are meant to die. A child's
 * stack is its parent's, so only GoogleTest's word that the case ended shows which of them died.
 */
#ifndef MEMGATE_ANALYZERS_COMMON_DEATH_TEST_H
#define MEMGATE_ANALYZERS_COMMON_DEATH_TEST_H

#include "base/hash.h"

/* For source_supersede, of "shop::CartDeathTest_Null_Test<int>::TestBody()". 0 for any other. */
static inline uint64_t death_test_key(str function)
{
    if (!str_cut(function, S("::TestBody"), &function, NULL))
        return 0;
    function = str_take_field(&function, '<');
    str_cut_last(function, S("::"), NULL, &function);
    return str_contains(function, S("DeathTest_")) ? hash_str(0, function) : 0;
}

#endif
