#include "diff/finding.h"

#include <inttypes.h>
#include <string.h>

#include "diff/verdict.h"

static const char *const outcome_words[] = {"ran", "compiled", "refused", "crashed", "hung", "not given"};

/* model.mlir:7:5: %3 = stablehlo.add, from model.py:12 */
static void show_instruction(const hlo_instruction *instruction, const source *file)
{
    put_text(stdout, file->name);
    if (instruction->line)
        printf(":%" PRIu32 ":%" PRIu32, instruction->line, instruction->column);
    printf(": %s", *instruction->name ? "%" : "");
    put_text(stdout, instruction->name);
    printf("%s%s%s", *instruction->name ? " = " : "", instruction->op, *instruction->source ? ", from " : "");
    put_text(stdout, instruction->source);
    printf("\n");
}

static void quote_line(const source *file, uint32_t line)
{
    enum { WIDTH = 200 };
    char text[WIDTH + sizeof "..."];
    size_t at = source_start(file), length = 0;

    for (uint32_t i = 1; i < line; i++)
        at = source_next_line(file, at);
    while (source_char(file, at) == ' ' || source_char(file, at) == '\t')
        at++;
    for (unsigned c; length < WIDTH && (c = source_char(file, at + length)) && c != '\n' && c != '\r'; length++)
        text[length] = (char)(file->char_size > 1 && c > '~' ? '?' : c);
    snprintf(text + length, sizeof "...", "%s", length == WIDTH ? "..." : "");
    printf("    ");
    put_text(stdout, text);
    printf("\n");
}

/* The first line says how the backend failed; the rest is what it printed. */
static void show_message(const char *message)
{
    enum { MOST_LINES = 12, WIDTH = 400 };

    for (int lines = 0; lines < MOST_LINES && (*message || lines == 0); lines++) {
        char line[WIDTH + 1];
        size_t length = strcspn(message, "\n");
        snprintf(line, sizeof line, "%.*s", (int)(length < WIDTH ? length : WIDTH), message);
        if (lines > 0)
            printf("  | ");
        else if (length > 0)
            printf(": ");
        put_text(stdout, line);
        printf("\n");
        message += length + strspn(message + length, "\n\t ");
    }
}

static void show_culprit(const hlo_finding *finding, const source *file)
{
    printf("first %s instruction: ", finding->outcome == HLO_BACKEND_RAN ? "wrong" : "failing");
    show_instruction(finding->culprit, file);
    if (finding->culprit->line)
        quote_line(file, finding->culprit->line);
    for (const hlo_enclosure *around = finding->within; around; around = around->outer) {
        if (around->iteration >= 0)
            printf("  in iteration %" PRId64 " of ", around->iteration);
        else
            printf("  inside ");
        show_instruction(&around->instruction, file);
    }
    if (finding->first) {
        printf("  only when fused or combined with earlier ones, from ");
        show_instruction(finding->first, file);
    } else if (finding->needs_others && finding->cut_verdict) {
        printf("  only among the others: run by itself, it is right\n");
    } else if (finding->needs_others) {
        printf("  or one that is fused into it: each is right once its value is exposed\n");
    }
    if (finding->cut_verdict)
        show_verdict(stdout, finding->cut_verdict, "  ", true);
}

void show_finding(const hlo_finding *finding, const source *file, const char *saved_in)
{
    if (finding->verdict) {
        show_verdict(stdout, finding->verdict, "", false);
    } else if (finding->outcome != HLO_BACKEND_NOT_GIVEN) {
        printf("the backend %s", outcome_words[finding->outcome]);
        show_message(finding->message);
    }
    if (finding->culprit)
        show_culprit(finding, file);
    if (finding->ruling == HLO_RIGHT && finding->instructions_judged > 0)
        printf("%zu instruction%s judged on the backend's own operands: right%s\n", finding->instructions_judged,
               plural(finding->instructions_judged),
               hlo_verdict_is_right(finding->verdict) ? "" : ", which settles the results");
    if (finding->outcome == HLO_BACKEND_NOT_GIVEN) {
        printf("inconclusive");
        show_message(finding->reason);
    } else {
        show_reason(stdout, finding->reason);
    }
    if (saved_in) {
        printf("saved in ");
        put_text(stdout, saved_in);
        printf("\n");
    }
}

/* Leaves the object open. */
static void begin_instruction_json(const hlo_instruction *instruction)
{
    printf("{\"op\": \"%s\", \"name\": ", instruction->op);
    put_json_string(stdout, instruction->name);
    printf(", \"line\": %" PRIu32 ", \"column\": %" PRIu32 ", \"source\": ", instruction->line, instruction->column);
    put_json_string(stdout, instruction->source);
}

static void show_culprit_json(const hlo_finding *finding)
{
    printf(", \"culprit\": ");
    begin_instruction_json(finding->culprit);
    printf(", \"needs_others\": %s", finding->needs_others ? "true" : "false");
    if (finding->first) {
        printf(", \"first\": ");
        begin_instruction_json(finding->first);
        printf("}");
    }
    printf(", \"within\": [");
    for (const hlo_enclosure *around = finding->within; around; around = around->outer) {
        begin_instruction_json(&around->instruction);
        if (around->iteration >= 0)
            printf(", \"iteration\": %" PRId64, around->iteration);
        printf("}%s", around->outer ? ", " : "");
    }
    printf("]");
    if (finding->cut_verdict) {
        printf(", \"verdict\": ");
        show_verdict_json(stdout, finding->cut_verdict);
    }
    printf("}");
}

void show_finding_json(const hlo_finding *finding, const char *saved_in)
{
    printf("{\"fault\": %s, \"outcome\": \"%s\", \"backend_runs\": %zu, \"message\": ",
           finding->is_fault ? "true" : "false", outcome_words[finding->outcome], finding->backend_runs);
    put_json_string(stdout, finding->message);
    printf(", \"ruling\": \"%s\", \"instructions_judged\": %zu, \"reason\": ", ruling_word(finding->ruling),
           finding->instructions_judged);
    put_json_string(stdout, finding->reason);
    if (finding->verdict) {
        printf(", \"verdict\": ");
        show_verdict_json(stdout, finding->verdict);
    }
    if (finding->culprit)
        show_culprit_json(finding);
    if (saved_in) {
        printf(", \"saved_in\": ");
        put_json_string(stdout, saved_in);
    }
    printf("}\n");
}
