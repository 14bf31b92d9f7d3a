#include "diff/bundle.h"

#include <stdlib.h>
#include <string.h>

#include "backend/original.h"
#include "backend/runner.h"
#include "diff/folder.h"
#include "diff/judging.h"

/* The file that the user gave, so that a finding speaks of its lines. */
static const char original[] = "original";

static const char script[] =
    "\"\"\"Runs this bundle on JAX's default device. Then take the folder back, and give it to `hlo diff`.\"\"\"\n"
    "\n"
    "import subprocess\n"
    "import sys\n"
    "from pathlib import Path\n"
    "\n"
    "HERE = Path(__file__).resolve().parent\n"
    "SECONDS = float(sys.argv[1]) if len(sys.argv) > 1 else 3600\n"
    "\n"
    "\n"
    "def run(name: str) -> None:\n"
    "    results, failure = HERE / f\"{name}_results.npz\", HERE / f\"{name}_failure.txt\"\n"
    "    results.unlink(missing_ok=True)\n"
    "    failure.unlink(missing_ok=True)\n"
    "    words = [sys.executable, \"backend.py\", f\"{name}.mlir\", \"inputs.npz\", results.name]\n"
    "    words += (HERE / f\"{name}_devices.txt\").read_text().split()\n"
    "    try:\n"
    "        done = subprocess.run(words, cwd=HERE, stderr=subprocess.PIPE, timeout=SECONDS, check=False)\n"
    "    except subprocess.TimeoutExpired:\n"
    "        failure.write_text(f\"hung no answer in {SECONDS:g} seconds\")\n"
    "    else:\n"
    "        status = done.returncode\n"
    "        how = f\"crashed killed by signal {-status}\" if status < 0 else f\"refused exit status {status}\"\n"
    "        how = \"not-given the backend cannot be given the module\" if status == 77 else how\n"
    "        if status != 0:\n"
    "            failure.write_bytes(f\"{how}\\n\".encode() + done.stderr[-4000:])\n"
    "    print(f\"wrote {(failure if failure.exists() else results).name}\")\n"
    "\n"
    "\n"
    "ASK = \"import jax; print(jax.local_devices()[0].platform, end='')\"\n"
    "(HERE / \"device.txt\").write_bytes(subprocess.check_output([sys.executable, \"-c\", ASK]))\n"
    "run(\"module\")\n"
    "run(\"values\")\n";

static const char *const returned[] = {"module_results.npz", "module_failure.txt", "values_results.npz",
                                       "values_failure.txt", "device.txt"};

static int save_backend(memory *m, const char *folder)
{
    const char *path = path_in(m, folder, "backend.py");
    output out;

    TRY(path ? output_open(&out, path) : EXIT_REFUSED);
    return output_close(&out, write_jax_backend(output_write, &out), &(hlo_diag){0});
}

/* What came back for an earlier bundle in the same folder would be taken for this one's. */
static int check_folder_is_unused(memory *m, const char *folder)
{
    for (size_t i = 0; i < COUNT(returned); i++)
        if (folder_holds(m, folder, returned[i]))
            return refuse(folder, "the folder holds %s from an earlier bundle; name another", returned[i]);
    return open_folder(folder);
}

static int save_devices(memory *m, const char *folder, const char *name, const hlo_module *module)
{
    phrase words = grid_words(module);

    return save_bytes_in(m, folder, name, words.text, strlen(words.text));
}

/* The user's own text, if it is StableHLO. */
static int save_whole(job *j, const char *folder)
{
    if (!job_has_other_entry() && form_of_original(&j->source) == FORM_STABLEHLO)
        return save_bytes_in(&j->memory, folder, "module.mlir", j->source.bytes, j->source.size);
    return save_module_in(&j->memory, folder, "module.mlir", j->module, HLO_PRINT_STABLEHLO);
}

static int save_runnable(job *j, const char *folder, const hlo_module *module, const hlo_tensor *args, size_t count)
{
    memory *m = &j->memory;
    hlo_test_case *exposed;
    hlo_diag diag = {0};
    hlo_status status = hlo_expose_values(module, args, count, &exposed, &diag);

    if (status != HLO_OK)
        return report(&j->source, status, &diag);

    int outcome = save_module_in(m, folder, "values.mlir", hlo_test_case_module(exposed), HLO_PRINT_STABLEHLO);
    if (outcome == EXIT_OK)
        outcome = save_devices(m, folder, "values_devices.txt", hlo_test_case_module(exposed));
    hlo_test_case_free(exposed);
    TRY(outcome);
    TRY(save_whole(j, folder));
    TRY(save_devices(m, folder, "module_devices.txt", module));
    TRY(save_arrays_in(m, folder, "inputs.npz", args, count));
    TRY(save_backend(m, folder));
    return save_bytes_in(m, folder, "run.py", script, strlen(script));
}

int write_bundle(job *j, const char *folder)
{
    TRY(check_folder_is_unused(&j->memory, folder));
    TRY(save_runnable(j, folder, j->module, j->inputs.args, j->inputs.count));
    return save_bytes_in(&j->memory, folder, original, j->source.bytes, j->source.size);
}

/* An hlo_write_fn that adds to a source's bytes. */
static hlo_status append_to_source(void *user, const void *bytes, size_t size)
{
    source *text = user;
    char *grown = realloc(text->bytes, text->size + size + 1);

    if (!grown)
        return HLO_NO_MEMORY;
    memcpy(grown + text->size, bytes, size);
    text->bytes = grown;
    text->size += size;
    return HLO_OK;
}

/* The values are exposed from the text, since that is what will be read when the bundle comes back. */
int write_bundle_of_cut(job *j, const hlo_test_case *cut, const char *folder)
{
    size_t count;
    const hlo_tensor *args = hlo_test_case_args(cut, &count);
    hlo_diag diag = {0};

    TRY(check_folder_is_unused(&j->memory, folder));
    hlo_module_free(j->module);
    j->module = NULL;
    source_close(&j->source);
    j->source = (source){.name = original, .owner = SOURCE_ALLOCATED, .char_size = 1};

    hlo_status status =
        hlo_module_print(hlo_test_case_module(cut), HLO_PRINT_STABLEHLO, append_to_source, &j->source, &diag);
    if (status == HLO_OK)
        status = hlo_module_read(&limits, j->source.bytes, j->source.size, NULL, &j->module, &diag);
    if (status != HLO_OK)
        return report(&j->source, status, &diag);
    TRY(save_runnable(j, folder, j->module, args, count));
    return save_bytes_in(&j->memory, folder, original, j->source.bytes, j->source.size);
}

bool is_bundle(job *j, const char *folder)
{
    return folder_holds(&j->memory, folder, original) && folder_holds(&j->memory, folder, "values.mlir");
}

/* Gives "" if the file is not there. */
static int read_text(memory *m, const char *folder, const char *name, const char **text)
{
    enum { MOST_BYTES = 1 << 20 };
    const char *path = path_in(m, folder, name);
    source file;

    *text = "";
    if (!path || !folder_holds(m, folder, name))
        return path ? EXIT_OK : EXIT_REFUSED;
    TRY(source_open(&file, path, MOST_BYTES));

    char *copy = hold(m, file.size + 1, 1);
    if (copy)
        snprintf(copy, file.size + 1, "%.*s", (int)(file.size < MOST_BYTES ? file.size : MOST_BYTES), file.bytes);
    source_close(&file);
    *text = copy;
    return copy ? EXIT_OK : EXIT_REFUSED;
}

/* By the first word that run.py has written. A reply that has not come back is nobody's fault. */
static hlo_outcome outcome_of(const char *failure)
{
    static const char *const words[] = {
        [HLO_BACKEND_REFUSED] = "refused ", [HLO_BACKEND_CRASHED] = "crashed ", [HLO_BACKEND_HUNG] = "hung "};

    for (size_t i = 0; i < COUNT(words); i++)
        if (words[i] && !strncmp(failure, words[i], strlen(words[i])))
            return (hlo_outcome)i;
    return HLO_BACKEND_NOT_GIVEN;
}

/* `names` are those of the results and of the failure. */
static int read_reply(memory *m, const char *folder, const char *const names[2], const hlo_module *module,
                      hlo_arrays **arrays, hlo_reply *reply)
{
    const char *path = path_in(m, folder, names[0]), *failure;
    hlo_tensor *results;

    TRY(path ? read_text(m, folder, names[1], &failure) : EXIT_REFUSED);
    if (*failure || !folder_holds(m, folder, names[0])) {
        reply->outcome = outcome_of(failure);
        reply->message = strchr(failure, ' ') ? strchr(failure, ' ') + 1 : failure;
        return EXIT_OK;
    }
    TRY(read_outputs(&limits, path, module, m, arrays, &results));
    *reply = (hlo_reply){.outcome = HLO_BACKEND_RAN, .results = results, .result_count = hlo_arrays_count(*arrays)};
    return EXIT_OK;
}

static int judge_replies(job *j, const char *folder, const hlo_test_case *exposed, hlo_arrays *arrays[2],
                         hlo_diff_options options, hlo_finding **finding)
{
    hlo_reply whole = {0}, values = {0};
    hlo_judge_options judging;
    hlo_diag diag = {0};
    const char *device;

    TRY(read_text(&j->memory, folder, "device.txt", &device));
    TRY(choose_judging(device, &judging));
    TRY(read_reply(&j->memory, folder, returned, j->module, &arrays[0], &whole));
    TRY(read_reply(&j->memory, folder, returned + 2, hlo_test_case_module(exposed), &arrays[1], &values));
    if (values.outcome == HLO_BACKEND_RAN &&
        values.result_count != hlo_module_result_count(hlo_test_case_module(exposed)))
        return refuse(folder, "%s has %zu arrays, but the module has %zu intermediate values", returned[2],
                      values.result_count, hlo_module_result_count(hlo_test_case_module(exposed)));
    options.judge = &judging;

    hlo_status status =
        hlo_diff_replies(j->module, j->inputs.args, j->inputs.count, &whole, &values, &options, finding, &diag);
    return status == HLO_OK ? EXIT_OK : worse(report(&j->source, status, &diag), EXIT_REFUSED);
}

int diff_bundle(job *j, const char *folder, hlo_diff_options options, hlo_finding **finding)
{
    const char *module = path_in(&j->memory, folder, original), *args = path_in(&j->memory, folder, "inputs.npz");
    hlo_arrays *arrays[2] = {NULL, NULL};
    hlo_test_case *exposed;
    hlo_diag diag = {0};

    if (!folder_holds(&j->memory, folder, returned[0]) && !folder_holds(&j->memory, folder, returned[1]))
        return refuse(folder, "this bundle has no %s yet; run its run.py where the device is", returned[0]);
    TRY(module && args ? job_load(j, module) : EXIT_REFUSED);
    TRY(job_read_inputs(j, 1, (char *[]){(char *)args}));

    hlo_status status = hlo_expose_values(j->module, j->inputs.args, j->inputs.count, &exposed, &diag);
    if (status != HLO_OK)
        return report(&j->source, status, &diag);

    int outcome = judge_replies(j, folder, exposed, arrays, options, finding);
    hlo_arrays_free(arrays[0]);
    hlo_arrays_free(arrays[1]);
    hlo_test_case_free(exposed);
    return outcome;
}
