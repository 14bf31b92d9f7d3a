/* A factorization has many right results, which differ in signs, in order, and wholly where values repeat. So results
 * that are factors are judged by what defines them. factors.c finds which results those are, and definitions.c checks
 * them.
 *
 * A record is one execution of a factorization. Each number of its operand and its results has a tag, which is its
 * position in the tables here. */
#ifndef HLO_ORACLE_JUDGE_FACTORS_H
#define HLO_ORACLE_JUDGE_FACTORS_H

#include "oracle/judge/hearing.h"

/* Of a record's tensors the first is operand 0, and the results follow. */
enum { HLO_FACTORED = 0, HLO_MOST_FACTORS = 6 };

/* The tables hold each number as these runs have it. */
enum { HLO_AS_EXACT, HLO_AS_NOISY, HLO_AS_NOISY_AGAIN, HLO_AS_CLAIMED, HLO_VERSIONS };

typedef struct {
    size_t first;                /* tag */
    size_t rows, columns, parts; /* of one member of the batch; a vector is one row */
    bool is_of_integers;
} hlo_factor;

typedef struct hlo_record {
    const hlo_site *site;
    hlo_node op;
    size_t members;
    hlo_factor tensors[HLO_MOST_FACTORS];
    size_t formed_q; /* of a QR: the number of the record that forms its Q; or 0 */
    bool is_lost;    /* the runs did not all come to it */
} hlo_record;

/* A number is claimed if it is one of the backend's results. Of what its tests find, the latest in this list counts. */
typedef enum { HLO_UNCLAIMED, HLO_CLAIMED, HLO_HOLDS, HLO_IS_UNDECIDED, HLO_FAILS, HLO_IS_FREE } hlo_claim_state;

typedef struct {
    double versions[HLO_VERSIONS];
    hlo_claim_state state;
    float catches;          /* if it holds */
    const char *definition; /* that it fails */
} hlo_tagged;

typedef struct hlo_factors {
    HLO_VECTOR(hlo_record) records;
    HLO_VECTOR(hlo_tagged) numbers; /* by tag */
    int version;                    /* that the current run gives; HLO_AS_CLAIMED while it gives tags */
    size_t executions;
} hlo_factors;

/* A trial whose `factors` is set calls these before and after each factorization. */
hlo_status hlo_note_factored(hlo_frame *frame, const hlo_node *op);
void hlo_note_factors(hlo_frame *frame, const hlo_node *op);

/* Settles each number of the hearing's results that is one of a factor. */
hlo_status hlo_judge_factors(hlo_hearing *h, hlo_diag *diag);

/* Whether definitions.c has one for the op. */
bool hlo_has_definition(hlo_opcode op);

/* Sets the state of each claimed number of the record that its definition decides. False if memory runs out. */
bool hlo_check_definition(hlo_factors *factors, const hlo_record *record, const hlo_config *config);

#endif
