/* The two digit classifiers as plain loops: what the tile path is measured against. benchmark.py defines their weights
 * from the modules, and defines CNN to choose the second. */
#include <math.h>
#include <stdint.h>

enum { CLASSES = 10, PIXELS = 64 };

extern const float weights0[], weights1[], weights2[], weights3[], weights4[], weights5[];
void classify(const float *images, float *log_probabilities, int32_t *labels);

static void dense(const float *x, int inputs, const float *weights, const float *bias, int outputs, float *y)
{
    for (int o = 0; o < outputs; o++) {
        float sum = 0;
        for (int i = 0; i < inputs; i++)
            sum += x[i] * weights[i * outputs + o];
        y[o] = sum + bias[o];
    }
}

static void relu(float *x, int count)
{
    for (int i = 0; i < count; i++)
        x[i] = x[i] > 0 ? x[i] : 0;
}

/* Turns logits into log-probabilities, and gives the likeliest class. */
static int32_t log_softmax(float *x)
{
    int32_t best = 0;
    float sum = 0;

    for (int32_t i = 1; i < CLASSES; i++)
        best = x[i] > x[best] ? i : best;

    float largest = x[best];
    for (int i = 0; i < CLASSES; i++)
        sum += expf(x[i] - largest);
    sum = logf(sum);
    for (int i = 0; i < CLASSES; i++)
        x[i] = x[i] - largest - sum;
    return best;
}

#ifdef CNN
enum { BATCH = 4 };

/* 3 by 3, padded to keep the size. */
static void convolve(const float *x, int size, int inputs, const float *weights, const float *bias, int outputs,
                     float *y)
{
    for (int at = 0; at < size * size; at++) {
        for (int o = 0; o < outputs; o++) {
            float sum = 0;
            for (int ky = 0; ky < 3; ky++) {
                for (int kx = 0; kx < 3; kx++) {
                    int row = at / size + ky - 1, column = at % size + kx - 1;
                    if (row < 0 || row >= size || column < 0 || column >= size)
                        continue;
                    for (int i = 0; i < inputs; i++)
                        sum +=
                            x[(row * size + column) * inputs + i] * weights[((ky * 3 + kx) * inputs + i) * outputs + o];
                }
            }
            y[at * outputs + o] = sum + bias[o];
        }
    }
}

static void max_pool(const float *x, int size, int channels, float *y)
{
    for (int row = 0; row < size; row += 2) {
        for (int column = 0; column < size; column += 2) {
            for (int c = 0; c < channels; c++) {
                const float *corner = &x[(row * size + column) * channels + c];
                float largest = *corner;
                for (int k = 1; k < 4; k++) {
                    float other = corner[(k / 2 * size + k % 2) * channels];
                    largest = other > largest ? other : largest;
                }
                *y++ = largest;
            }
        }
    }
}

static void logits_of(const float *image, float *logits)
{
    float maps[8 * 8 * 8], pooled[4 * 4 * 8];

    convolve(image, 8, 1, weights0, weights1, 8, maps);
    relu(maps, 8 * 8 * 8);
    max_pool(maps, 8, 8, pooled);
    convolve(pooled, 4, 8, weights2, weights3, 16, maps);
    relu(maps, 4 * 4 * 16);
    max_pool(maps, 4, 16, pooled);
    dense(pooled, 2 * 2 * 16, weights4, weights5, CLASSES, logits);
}
#else
enum { BATCH = 16, HIDDEN = 32 };

static void logits_of(const float *image, float *logits)
{
    float hidden[HIDDEN];

    dense(image, PIXELS, weights0, weights1, HIDDEN, hidden);
    relu(hidden, HIDDEN);
    dense(hidden, HIDDEN, weights2, weights3, CLASSES, logits);
}
#endif

void classify(const float *images, float *log_probabilities, int32_t *labels)
{
    for (int n = 0; n < BATCH; n++, images += PIXELS, log_probabilities += CLASSES) {
        logits_of(images, log_probabilities);
        labels[n] = log_softmax(log_probabilities);
    }
}
