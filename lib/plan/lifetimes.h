/* When each value of a module is needed for the last time. A use inside a region counts as one by the region's op, in
 * the function that defines the value, so a loop's body never outlives what it reads. */
#ifndef HLO_PLAN_LIFETIMES_H
#define HLO_PLAN_LIFETIMES_H

#include "graph/module.h"

/* The last user of a value that its function gives as a result. */
#define HLO_RETURNED UINT32_MAX

typedef struct {
    uint32_t last_user; /* an instruction, HLO_RETURNED, or 0 if nothing uses it */
    uint32_t capturer;  /* the last instruction with a region that uses it */
    hlo_value next;     /* another value with the same last user */
} hlo_lifetime;

typedef struct {
    bool *live;            /* by instruction */
    hlo_value *first_dead; /* by instruction: starts the list of the values that it is the last to use */
    hlo_lifetime *values;
    uint32_t
        *current; /* for the search, by function: the instruction that it is at or inside; 0 until it has been there */
    hlo_function *owners; /* by value: the function that defines it, or that it is lent to */
} hlo_lifetimes;

typedef struct {
    hlo_lifetime lifetime;
    hlo_function owner;
} hlo_loan;

/* Gives false if memory runs out. Release the lifetimes either way. */
bool hlo_find_lifetimes(const hlo_module *module, hlo_lifetimes *lifetimes);

/* A branch may use up a value from outside that nothing needs after it. While values are lent to a region, their
 * lifetimes are as if they were its parameters. `saved` has room for what they were before. */
void hlo_lend_values(const hlo_module *module, hlo_lifetimes *lifetimes, hlo_function region, const hlo_value *values,
                     size_t count, hlo_loan *saved);
void hlo_take_values_back(hlo_lifetimes *lifetimes, const hlo_value *values, size_t count, const hlo_loan *saved);

void hlo_lifetimes_release(const hlo_module *module, hlo_lifetimes *lifetimes);

#endif
