/* Turns a hearing's evidence into a verdict, and says why one is inconclusive. */
#include "oracle/judge/hearing.h"

enum { EVIDENCE_SIZE = 200 };

/* The third trial is the contrary one, and the first to cut a scatter's window in place of dropping it. */
enum { CONTRARY_TRIAL = 2 };

#define BY_INSTRUCTION "'hlo diff' judges each instruction by itself, and can settle it"

static void append_cause(const hlo_hearing *h, char *text, size_t size)
{
    const char *cause = "rounding errors grow that large in this module. " BY_INSTRUCTION;

    if (h->met & HLO_MET_NARROW_SUM && h->stage->sites.device == HLO_DEVICE_ANY)
        cause = "a sum may be kept in 16 bits or fewer. Name the device, if it adds products in f32";
    else if (h->met & HLO_MET_FREE_SIGNS)
        cause = "a factorization leaves signs or an order open. Return its factors as they are; or " BY_INSTRUCTION;
    else if (h->met & HLO_MET_OPEN_RESULT)
        cause = "the specification leaves some values open, which 'hlo run --strict' finds. " BY_INSTRUCTION;
    else if (h->met & HLO_MET_WEIGHTY_INIT)
        cause = "a fold may take its init value any number of times. Start it from the identity";
    else if (h->met & HLO_MET_NARROW_SUM)
        cause = "a sum may be kept in 16 bits or fewer. Convert its terms to f32; or " BY_INSTRUCTION;
    hlo_append(text, size, ", because %s", cause);
}

static void explain_weakness(const hlo_hearing *h, size_t i)
{
    char *text = h->verdict->reason;
    double catches = h->verdict->results[i].catches;

    if (catches < 1)
        hlo_append(text, HLO_REASON_SIZE, "result %zu would have passed with errors of %d%%", i, (int)(100 * catches));
    else
        hlo_append(text, HLO_REASON_SIZE, "result %zu would have passed with almost any values", i);
    append_cause(h, text, HLO_REASON_SIZE);
}

/* The verdict gives the reason of its first inconclusive result. */
static void explain(const hlo_hearing *h, size_t i)
{
    hlo_verdict *verdict = h->verdict;

    if (h->evidence[i].standing == HLO_ACQUITTED) {
        verdict->lacks_only_power = true;
        explain_weakness(h, i);
    } else if (h->stage->is_time_up) {
        hlo_append(verdict->reason, HLO_REASON_SIZE, "%s", HLO_TIME_IS_UP);
    } else if (h->finished < HLO_TRIALS_TO_ACCUSE) {
        hlo_append(verdict->reason, HLO_REASON_SIZE, "how long a loop runs hangs on rounding. " BY_INSTRUCTION);
    } else {
        hlo_append(verdict->reason, HLO_REASON_SIZE,
                   "a few elements of result %zu lie outside all of the judge's runs, but so did a few of its last "
                   "runs' own. Try other inputs",
                   i);
    }
}

static hlo_status convict(hlo_hearing *h, size_t i, hlo_diag *diag)
{
    hlo_result_verdict *result = &h->verdict->results[i];
    uint8_t *wrong = hlo_bump_allocate(&h->memory, h->evidence[i].envelope.count, 1);
    char *text = hlo_bump_allocate(&h->verdict->memory, EVIDENCE_SIZE, 1);

    if (!wrong || !text)
        return hlo_out_of_memory(diag);
    hlo_accuse(&h->evidence[i], &h->now, result, wrong, text, EVIDENCE_SIZE);
    hlo_measure_power(&h->evidence[i], result, wrong);
    result->evidence = text;
    return hlo_verdict_describe(h->verdict, i, &h->stage->claim->results[i], wrong, diag);
}

static void acquit_or_doubt(hlo_hearing *h, size_t i)
{
    hlo_result_verdict *result = &h->verdict->results[i];
    hlo_evidence *evidence = &h->evidence[i];
    bool has_power = hlo_measure_power(evidence, result, NULL);

    if (h->met & HLO_MET_PARTIAL_WINDOW && evidence->envelope.surprises[CONTRARY_TRIAL].leaps > 0)
        result->pattern = "a scatter window is partly out of bounds: XLA skips it whole, and the specification keeps "
                          "what is inside; both pass";
    if (evidence->standing != HLO_ACQUITTED)
        result->catches = result->catches_alone = INFINITY;
    if (evidence->standing == HLO_ACQUITTED && has_power)
        return;
    result->ruling = HLO_INCONCLUSIVE;
    if (!*h->verdict->reason)
        explain(h, i);
    h->verdict->has_outliers |= evidence->standing == HLO_DISMISSED;
    h->verdict->lacks_only_power &= evidence->standing == HLO_ACQUITTED;
}

hlo_status hlo_conclude(hlo_hearing *h, hlo_diag *diag)
{
    h->verdict->met = h->met;
    if (h->finished == 0)
        hlo_append(h->verdict->reason, HLO_REASON_SIZE, "%s", HLO_TIME_IS_UP);
    for (size_t i = 0; i < h->count; i++) {
        if (!h->evidence[i].envelope.got)
            continue;
        if (h->evidence[i].standing == HLO_CONVICTED)
            HLO_TRY(convict(h, i, diag));
        else
            acquit_or_doubt(h, i);
    }
    return HLO_OK;
}
