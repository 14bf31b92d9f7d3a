/* Runs a trained network on handwritten digits, and draws each with the network's answer:
 *
 *     digits digits.mlir images.npy */
#include <stdio.h>
#include <stdlib.h>

#include <hlo/hlo.h>

enum { IMAGES = 10, IMAGES_PER_ROW = 5, SIDE = 8, MAX_INK = 16, CLASSES = 10 };

static hlo_diag diag;

static void require(int holds, const char *subject, const char *problem)
{
    if (!holds) {
        fprintf(stderr, "%s: %s\n", subject, problem);
        exit(2);
    }
}

/* The bytes last until the next call. */
static const char *read_file(const char *path, size_t *size)
{
    static char bytes[1 << 20];
    FILE *file = fopen(path, "rb");

    require(file != NULL, path, "cannot open the file");
    *size = fread(bytes, 1, sizeof bytes, file);
    require(feof(file), path, "cannot read the whole file");
    fclose(file);
    return bytes;
}

static hlo_program *load_program(const char *path)
{
    size_t size;
    const char *bytes = read_file(path, &size);
    hlo_module *module;
    hlo_program *program;

    require(hlo_module_read(NULL, bytes, size, NULL, &module, &diag) == HLO_OK, path, diag.message);
    require(hlo_prepare(module, NULL, &program, &diag) == HLO_OK, path, diag.message);
    hlo_module_free(module);
    return program;
}

static void draw_row(const uint8_t *pixels, const float *probabilities)
{
    static const char shades[] = "  .:-=+*#%@";

    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < IMAGES_PER_ROW * SIDE; x++) {
            int ink = pixels[(x / SIDE * SIDE + y) * SIDE + x % SIDE];
            char shade = shades[(ink < MAX_INK ? ink : MAX_INK) * (sizeof shades - 2) / MAX_INK];
            printf("%c%c", shade, shade);
        }
        putchar('\n');
    }
    for (int image = 0; image < IMAGES_PER_ROW; image++, probabilities += CLASSES) {
        int best = 0;
        for (int digit = 1; digit < CLASSES; digit++)
            best = probabilities[digit] > probabilities[best] ? digit : best;
        printf("   %d (%5.1f%%)   ", best, 100 * probabilities[best]);
    }
    puts("\n");
}

int main(int argc, char **argv)
{
    float probabilities[IMAGES * CLASSES];
    hlo_arrays *arrays;
    size_t size;

    require(argc == 3, "usage", "digits MODULE IMAGES.npy");
    hlo_program *program = load_program(argv[1]);
    const char *bytes = read_file(argv[2], &size);
    require(hlo_arrays_read(NULL, bytes, size, &arrays, &diag) == HLO_OK, argv[2], diag.message);

    hlo_tensor images = hlo_arrays_get(arrays, 0, HLO_NO_DTYPE).tensor;
    require(images.dtype == HLO_U8 && hlo_tensor_count(&images) == IMAGES * SIDE * SIDE, argv[2],
            "expected u8[10,8,8]");
    size_t arena_size = (size_t)hlo_program_arena_size(program);
    void *arena = malloc(arena_size);
    require(arena != NULL, argv[1], "out of memory");
    hlo_tensor result = HLO_TENSOR(HLO_F32, probabilities, IMAGES, CLASSES);
    require(hlo_run(program, arena, arena_size, &images, 1, &result, 1, NULL, &diag) == HLO_OK, argv[1], diag.message);

    printf("A network trained with JAX reads ten digits that it has never seen,\nin %zu bytes of working memory:\n\n",
           arena_size);
    for (size_t first = 0; first < IMAGES; first += IMAGES_PER_ROW)
        draw_row((const uint8_t *)images.data + first * SIDE * SIDE, probabilities + first * CLASSES);
    free(arena);
    hlo_arrays_free(arrays);
    hlo_program_free(program);
    return 0;
}
