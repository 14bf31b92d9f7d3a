/* A serialized executable is a signature, a hash of the rest, and a message of the record and the program's image:
 * docs/pjrt.md has the format. An image by itself, as `hlo pack` writes it, loads too. */
#include "pjrt/executable.h"

enum { HASH_BYTES = 8, FIELD_RECORD = 1, FIELD_IMAGE = 2 };

#define ANY_VERSION "libhlo executable "
static const char signature[] = ANY_VERSION "1\n";

static hlo_status append(void *writer, const void *bytes, size_t size)
{
    proto_append(writer, bytes, size);
    return HLO_OK;
}

static void spell_hash(pjrt_bytes bytes, char out[HASH_BYTES])
{
    uint64_t hash = pjrt_hash(bytes);

    for (int i = 0; i < HASH_BYTES; i++)
        out[i] = (char)(hash >> 8 * i & 0xff);
}

PJRT_DELETER(free_serialized, PJRT_SerializedExecutable)

PJRT_Error *pjrt_executable_serialize(PJRT_Executable_Serialize_Args *args)
{
    size_t start = strlen(signature) + HASH_BYTES;
    proto_writer writer = {0};
    hlo_diag diag;

    proto_append(&writer, signature, strlen(signature));
    proto_append(&writer, (char[HASH_BYTES]){0}, HASH_BYTES);
    proto_put_bytes(&writer, FIELD_RECORD, args->executable->record);

    size_t image = proto_open(&writer, FIELD_IMAGE);
    hlo_status status = hlo_program_write(NULL, args->executable->program, append, &writer, &diag);
    proto_close(&writer, image);
    if (status != HLO_OK) {
        free(writer.at);
        return pjrt_status(status, &diag);
    }
    if (!writer.has_failed)
        spell_hash((pjrt_bytes){writer.at + start, writer.size - start}, writer.at + strlen(signature));
    return PJRT_HAND_OVER(args, writer, serialized_executable, free_serialized);
}

static PJRT_Error *open_image(PJRT_Executable *executable, pjrt_bytes image)
{
    const char *kept = pjrt_keep(&executable->pool, image);
    hlo_diag diag;

    if (executable->pool.has_failed)
        return pjrt_no_memory();
    return pjrt_status(hlo_program_open(NULL, kept, image.length, &executable->program, &diag), &diag);
}

/* Its record has one device, and nothing to say of any port. */
static PJRT_Error *read_bare_image(PJRT_Executable *executable, pjrt_bytes image)
{
    proto_writer record = {0};

    PJRT_TRY(open_image(executable, image));
    proto_put_text(&record, RECORD_NAME, "main");
    proto_put_int(&record, RECORD_IDENTITY, (int64_t)pjrt_hash(image));
    for (size_t i = 0; i < hlo_program_parameter_count(executable->program); i++)
        proto_put_text(&record, RECORD_PARAMETER, "");
    for (size_t i = 0; i < hlo_trim_results(executable->program, NULL); i++)
        proto_put_text(&record, RECORD_RESULT, "");

    PJRT_Error *error =
        record.has_failed ? pjrt_no_memory() : pjrt_read_record(executable, (pjrt_bytes){record.at, record.size});
    free(record.at);
    return error;
}

/* Whether the bytes and the text are the same until one of them ends. */
static bool agrees(pjrt_bytes bytes, const char *text)
{
    return memcmp(bytes.at, text, bytes.length < strlen(text) ? bytes.length : strlen(text)) == 0;
}

static PJRT_Error *damaged(const char *how)
{
    return pjrt_fail(PJRT_Error_Code_DATA_LOSS, "the serialized executable is damaged: %s", how);
}

static PJRT_Error *deserialize(PJRT_Executable *executable, pjrt_bytes bytes)
{
    size_t start = strlen(signature) + HASH_BYTES;
    char hash[HASH_BYTES];

    if (bytes.length == 0)
        return pjrt_invalid("the serialized executable is empty");
    if (hlo_is_image(bytes.at, bytes.length))
        return read_bare_image(executable, bytes);
    if (!agrees(bytes, ANY_VERSION))
        return pjrt_invalid("this is not an executable that libhlo has serialized. Another backend's holds code for "
                            "that backend alone: save the function with jax.export, and compile that");
    if (!agrees(bytes, signature))
        return pjrt_unimplemented("libhlo %s reads serialized executables of version 1, and this has another: load it "
                                  "with the release that wrote it, or compile its module again",
                                  hlo_version());
    if (bytes.length < start)
        return damaged("it ends within its header");

    pjrt_bytes message = {bytes.at + start, bytes.length - start};
    spell_hash(message, hash);
    if (memcmp(hash, bytes.at + strlen(signature), HASH_BYTES) != 0)
        return damaged("its checksum is wrong");

    pjrt_bytes record = hlo_proto_get(message, FIELD_RECORD).bytes;
    if (!hlo_proto_is_whole(message) || !hlo_proto_is_whole(record))
        return damaged("a field is malformed");
    PJRT_TRY(open_image(executable, hlo_proto_get(message, FIELD_IMAGE).bytes));
    return pjrt_read_record(executable, record);
}

PJRT_Error *pjrt_deserialize_and_load(PJRT_Executable_DeserializeAndLoad_Args *args)
{
    PJRT_Executable *executable = PJRT_NEW(PJRT_Executable);
    pjrt_bytes bytes = {args->serialized_executable, args->serialized_executable_size};
    pjrt_bytes options = {args->overridden_serialized_compile_options,
                          args->overridden_serialized_compile_options_size};
    PJRT_Error *error = executable ? deserialize(executable, bytes) : pjrt_no_memory();

    if (!error)
        return pjrt_load(args->client, executable, options, &args->loaded_executable);
    pjrt_executable_release(executable);
    return error;
}
