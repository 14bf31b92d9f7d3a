"""A wide sample of what people write in JAX, for race.py. It is meant to find the kinds of program that are slow."""

import jax
import jax.numpy as jnp
import jax.scipy as jsp
import numpy as np
from jax import lax
from jax.experimental.ode import odeint
from workloads import BF16, F32, Workload, layer_norm

F64, S8, S16, S32, S64 = np.float64, np.int8, np.int16, np.int32, np.int64
LONG, MEDIUM, SHORT, SQUARE, IMAGES = (1 << 18,), (1 << 16,), (1 << 14,), (512, 512), (4, 48, 48, 32)
CHANNELS_LAST = ("NHWC", "HWIO", "NHWC")


def indices_below(limit, x):
    return (abs(x) * 104729).astype(S32) % limit


def gru(xs, w, u):
    def step(h, x):
        (z, r, n), (a, b, c) = jnp.split(x @ w, 3, -1), jnp.split(h @ u, 3, -1)
        keep, reset = jax.nn.sigmoid(z + a), jax.nn.sigmoid(r + b)
        h = (1 - keep) * jnp.tanh(n + reset * c) + keep * h
        return h, h

    return lax.scan(step, jnp.zeros((xs.shape[1], u.shape[0]), xs.dtype), xs)[1]


def k_means(x):
    def step(_, centres):
        nearest = ((x[:, None] - centres[None]) ** 2).sum(-1).argmin(1)
        counts = jax.ops.segment_sum(jnp.ones(len(x), x.dtype), nearest, 16)
        return jax.ops.segment_sum(x, nearest, 16) / (counts[:, None] + 1)

    return lax.fori_loop(0, 3, step, x[:16])


def viterbi(emissions, transitions):
    def step(scores, emission):
        paths = scores[:, None] + transitions
        return paths.max(0) + emission, paths.argmax(0)

    return lax.scan(step, emissions[0], emissions)


def biquad(xs):
    def step(state, x):
        y = 0.2 * x + state[0]
        return (0.3 * x - 0.4 * y + state[1], 0.1 * x - 0.2 * y), y

    return lax.scan(step, (F32(0), F32(0)), xs)[1]


def life(x):
    def step(_, grid):
        neighbours = sum(jnp.roll(grid, (i, j), (0, 1)) for i in (-1, 0, 1) for j in (-1, 0, 1)) - grid
        return ((neighbours == 3) | ((grid == 1) & (neighbours == 2))).astype(grid.dtype)

    return lax.fori_loop(0, 10, step, (x > 0).astype(np.uint8))


def mandelbrot(x, y):
    c = lax.complex(x, y)

    def step(_, state):
        z, count = state
        is_inside = abs(z) < 2
        return jnp.where(is_inside, z * z + c, z), count + is_inside

    return lax.fori_loop(0, 20, step, (c * 0, jnp.zeros(x.shape, S32)))[1].astype(F32).mean()


def conjugate_gradients(a, b):
    matrix = a @ a.T / len(a) + jnp.eye(len(a), dtype=a.dtype)
    return jsp.sparse.linalg.cg(lambda v: matrix @ v, b, maxiter=20, tol=0)[0]


def experts(x, gate, w):
    shares, chosen = lax.top_k(jax.nn.softmax(x @ gate), 2)
    mix = (jax.nn.one_hot(chosen, len(w), dtype=x.dtype) * shares[..., None]).sum(1)
    return jnp.einsum("te,ted->td", mix, jnp.einsum("td,edf->tef", x, w))


def state_space(a, b):
    return lax.associative_scan(lambda p, q: (p[0] * q[0], q[0] * p[1] + q[1]), (jax.nn.sigmoid(a), b))[1]


def attention_gradient(q, k, v):
    return jax.grad(lambda *qkv: (jax.nn.dot_product_attention(*qkv) ** 2).sum(), (0, 1, 2))(q, k, v)


def lorenz(start):
    def slope(s):
        return jnp.array([10 * (s[1] - s[0]), s[0] * (28 - s[2]) - s[1], s[0] * s[1] - 8 / 3 * s[2]])

    def step(s, _):
        a = slope(s)
        b = slope(s + 5e-4 * a)
        c = slope(s + 5e-4 * b)
        s = s + 1e-3 / 6 * (a + 2 * b + 2 * c + slope(s + 1e-3 * c))
        return s, s

    return lax.scan(step, start, None, length=500)[1]


def metropolis(start):
    def step(x, key):
        to_move, to_accept = jax.random.split(key)
        y = x + 0.3 * jax.random.normal(to_move, x.shape, x.dtype)
        accepted = jnp.log(jax.random.uniform(to_accept, x.shape[:1], x.dtype)) < (x * x - y * y).sum(-1) / 2
        return jnp.where(accepted[:, None], y, x), None

    return lax.scan(step, start, jax.random.split(jax.random.key(0), 50))[0]


def sinkhorn(cost):
    def step(_, potentials):
        u = -jax.nn.logsumexp(potentials[1][None] - cost, 1)
        return u, -jax.nn.logsumexp(u[:, None] - cost, 0)

    return lax.fori_loop(0, 10, step, (cost[0], cost[1]))[0]


def separable_gradient(x, depthwise, pointwise):
    def loss(kernels):
        y = lax.conv_general_dilated(x, kernels[0], (1, 1), "SAME", None, None, CHANNELS_LAST, x.shape[-1])
        y = lax.conv_general_dilated(jax.nn.relu6(y), kernels[1], (1, 1), "SAME", None, None, CHANNELS_LAST)
        return (y**2).mean()

    return jax.grad(loss)((depthwise, pointwise))


def cube_roots(x):
    def goes_on(state):
        return (abs(state[0] ** 3 - x) > 1e-3).any() & (state[1] < 30)

    def step(state):
        y, turn = state
        return y - (y**3 - x) / (3 * y**2 + 1e-3), turn + 1

    return lax.while_loop(goes_on, step, (jnp.sign(x), 0))[0]


def group_norm(x):
    groups, axes = x.reshape(*x.shape[:3], 8, -1), (1, 2, 4)
    scale = lax.rsqrt(groups.var(axes, keepdims=True) + 1e-5)
    return ((groups - groups.mean(axes, keepdims=True)) * scale).reshape(x.shape)


def rotate(quaternions, v):
    u, w = quaternions[:, :3], quaternions[:, 3:]
    return v + 2 * jnp.cross(u, jnp.cross(u, v) + w * v)


def overlaps(a, b):
    low, high = jnp.maximum(a[:, None, :2], b[None, :, :2]), jnp.minimum(a[:, None, 2:], b[None, :, 2:])
    return jnp.clip(high - low, 0).prod(-1)


def edit_distance(a, b):
    def next_row(row, letter):
        def next_cell(left, column):
            above, diagonal, other = column
            cell = jnp.minimum(jnp.minimum(left, above) + 1, diagonal + (other != letter))
            return cell, cell

        cells = lax.scan(next_cell, row[0] + 1, (row[1:], row[:-1], b))[1]
        return jnp.concatenate([row[:1] + 1, cells]), None

    return lax.scan(next_row, jnp.arange(len(b) + 1, dtype=S32), a)[0]


def descent(start):
    def rosenbrock(x):
        return (100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum()

    def goes_on(state):
        return (state[1] < 1000) & (jnp.linalg.norm(state[0] - 1) > 1e-6)

    return lax.while_loop(goes_on, lambda s: (s[0] - 1e-4 * jax.grad(rosenbrock)(s[0]), s[1] + 1), (start / 3, 0))[0]


def bouncing_ball(start):
    def step(s, _):
        s = lax.cond(s[0] < 0, lambda: s * jnp.array([-1, -0.9]), lambda: s + jnp.array([0.01 * s[1], -0.1]))
        return s, s[0]

    return lax.scan(step, start, None, length=2000)[1]


def van_der_pol(start):
    return odeint(lambda y, _: jnp.array([y[1], (1 - y[0] ** 2) * y[1] - y[0]]), start, jnp.linspace(0, 10, 50))


def diffusion(start):
    def step(_, u):
        return u + 0.1 * (sum(jnp.roll(u, shift, axis) for shift in (1, -1) for axis in range(3)) - 6 * u)

    return lax.fori_loop(0, 4, step, start)


def gaussian_process(x, y):
    kernel = jnp.exp(-((x[:, None] - x[None]) ** 2).sum(-1))
    return jsp.linalg.cho_solve(jsp.linalg.cho_factor(kernel + jnp.eye(len(x))), y)


def complex_solve(a, b):
    return abs(jnp.linalg.solve(lax.complex(a, b) + 30 * jnp.eye(len(a), dtype=F32), lax.complex(b, a)))


def tridiagonal_solve(a, b):
    return lax.linalg.tridiagonal_solve(a.at[0].set(0), a * 0 + 9, a.at[-1].set(0), b)


def pixel_shuffle(x):
    return x.reshape(4, 8, 2, 2, 48, 48).transpose(0, 1, 4, 2, 5, 3).reshape(4, 8, 96, 96)


def patches(x, kernel):
    return lax.conv_general_dilated(x, kernel, kernel.shape[:2], "VALID", dimension_numbers=CHANNELS_LAST)


def max_pool(x):
    return lax.reduce_window(x, -np.inf, lax.max, (1, 1, 2, 2), (1, 1, 2, 2), "VALID")


LOOPS = [
    Workload("gru", gru, [(50, 16, 64), (64, 384), (128, 384)], scale=0.1),
    Workload("k-means", k_means, [(10000, 8)]),
    Workload("viterbi", viterbi, [(200, 64), (64, 64)]),
    Workload("biquad", biquad, [(10000,)]),
    Workload("life", life, [(256, 256)]),
    Workload("mandelbrot", mandelbrot, [(128, 128)] * 2),
    Workload("conjugate gradients", conjugate_gradients, [(300, 300), (300,)]),
    Workload("lorenz", lorenz, [(3,)], F64),
    Workload("metropolis", metropolis, [(64, 8)]),
    Workload("sinkhorn", sinkhorn, [(256, 256)]),
    Workload("cube roots", cube_roots, [(4096,)]),
    Workload("edit distance", edit_distance, [(100,)] * 2, S32),
    Workload("descent", descent, [(10,)], F64),
    Workload("bouncing ball", bouncing_ball, [(2,)], F64),
    Workload("adaptive ode", van_der_pol, [(2,)], F64),
    Workload("diffusion", diffusion, [(48, 48, 48)]),
]

NETWORKS = [
    Workload("experts", experts, [(256, 128), (128, 8), (8, 128, 128)], scale=0.2),
    Workload("state space", state_space, [(1024, 128)] * 2),
    Workload("attention gradient", attention_gradient, [(2, 128, 4, 32)] * 3),
    Workload("separable gradient", separable_gradient, [(4, 32, 32, 32), (3, 3, 1, 32), (1, 1, 32, 64)], scale=0.3),
    Workload("group norm", group_norm, [IMAGES]),
    Workload("layer norm gradient", jax.grad(lambda x: (layer_norm(x) ** 3).sum()), [SQUARE]),
    Workload("bf16 mlp", lambda x, a, b: layer_norm(jax.nn.gelu(x @ a) @ b), [(128, 512), (512, 1024), (1024, 512)],
             BF16, 0.1),
    Workload("softmax of columns", lambda x: jax.nn.softmax(x, 0), [SQUARE]),
    Workload("softmax of 10", jax.nn.softmax, [(30000, 10)]),
    Workload("1-d convolution", lambda x, k: lax.conv(x, k, (1,), "SAME"), [(4, 64, 1000), (64, 64, 5)]),
    Workload("3-d convolution", lambda x, k: lax.conv(x, k, (1, 1, 1), "SAME"), [(1, 8, 16, 16, 16), (16, 8, 3, 3, 3)]),
    Workload("patches", patches, [(2, 224, 224, 3), (16, 16, 3, 192)]),
    Workload("max pool NCHW", max_pool, [(4, 32, 64, 64)]),
    Workload("box overlaps", overlaps, [(400, 4)] * 2),
    Workload("one hot", lambda x: jax.nn.one_hot(indices_below(100, x), 100, dtype=F32), [(4000,)]),
]  # fmt: skip

ALGEBRA = [
    Workload("bf16 row times matrix", jnp.matmul, [(1, 2048), (2048, 2048)], BF16),
    Workload("bf16 matrix times column", jnp.matmul, [(2048, 2048), (2048,)], BF16),
    Workload("s8 row times matrix", lambda x, a: lax.dot(x, a, preferred_element_type=S32), [(1, 2048), (2048, 2048)],
             S8),
    Workload("3x3 products", jnp.matmul, [(20000, 3, 3)] * 2),
    Workload("8x8 products", jnp.matmul, [(4000, 8, 8)] * 2),
    Workload("s32 product", jnp.matmul, [(256, 256)] * 2, S32),
    Workload("s64 product", jnp.matmul, [(128, 128)] * 2, S64),
    Workload("complex product", lambda a, b: abs(lax.complex(a, b) @ lax.complex(b, a)), [(256, 256)] * 2),
    Workload("grey", jnp.matmul, [(256, 256, 3), (3,)]),
    Workload("outer", jnp.outer, [(512,)] * 2),
    Workload("vdot", jnp.vdot, [LONG] * 2),
    Workload("gram", lambda x: x.T @ x, [(100000, 8)]),
    Workload("quaternions", rotate, [(50000, 4), (50000, 3)]),
    Workload("gaussian process", gaussian_process, [(300, 3), (300,)], F64),
    Workload("expm", jsp.linalg.expm, [(64, 64)], scale=0.1),
    Workload("6x6 determinants", jnp.linalg.det, [(2000, 6, 6)]),
    Workload("3x3 eigenvalues", jnp.linalg.eigvalsh, [(3000, 3, 3)]),
    Workload("least squares", lambda a, b: jnp.linalg.lstsq(a, b)[0], [(300, 50), (300,)]),
    Workload("tridiagonal solve", tridiagonal_solve, [(2000,), (2000, 16)]),
    Workload("complex eigenvalues", lambda a, b: jnp.linalg.eigvalsh(lax.complex(a, b)), [(64, 64)] * 2),
    Workload("complex solve", complex_solve, [(100, 100)] * 2),
]  # fmt: skip

SIGNALS = [
    Workload("warp", lambda x, at: jsp.ndimage.map_coordinates(x, list(abs(at) * 60), 1), [(256, 256), (2, 256, 256)]),
    Workload("blur", lambda x, k: jsp.signal.convolve2d(x, k, "same"), [(256, 256), (5, 5)]),
    Workload("moving sum", lambda x: lax.reduce_window(x, 0.0, lax.add, (100,), (1,), "VALID"), [LONG]),
    Workload("convolution by fft", lambda x, k: jnp.fft.irfft(jnp.fft.rfft(x) * jnp.fft.rfft(k)), [MEDIUM] * 2),
    Workload("fft of a prime length", lambda x: abs(jnp.fft.fft(x)), [(32, 1009)]),
    Workload("dct", jsp.fft.dct, [(256, 256)]),
]

STATISTICS = [
    Workload("median", lambda x: jnp.median(x, 1), [SQUARE]),
    Workload("unique", lambda x: jnp.unique(x, size=300), [(50000,)], S32),
    Workload("nonzero", lambda x: jnp.nonzero(x > 0, size=1000)[0], [LONG]),
    Workload("histogram", lambda x: jnp.histogram(x, 64, (-3, 3))[0], [LONG]),
    Workload("sort rows of 8", lambda x: jnp.sort(x, -1), [(20000, 8)]),
    Workload("top 2 of 8", lambda x: lax.top_k(x, 2)[0], [(20000, 8)]),
    Workload("running logsumexp", lambda x: lax.cumlogsumexp(x, 1), [(64, 2000)]),
    Workload("sum of s8", lambda x: x.sum(0, dtype=S32), [SQUARE], S8),
    Workload("all", lambda x: (x > -99).all(), [LONG], S8),
    Workload("product of rows", lambda x: (1 + x / 100).prod(1), [SQUARE]),
    Workload("variance of 3 columns", lambda x: x.var(0), [(100000, 3)]),
    Workload("categorical", lambda x: jax.random.categorical(jax.random.key(1), x), [(64, 4000)]),
    Workload("permutation", lambda x: jax.random.permutation(jax.random.key(1), x), [(50000,)]),
    Workload("randint", lambda x: x + jax.random.randint(jax.random.key(x[0]), x.shape, 0, 1000, S32), [LONG], S32),
    Workload("rbg", lambda x: x + jax.random.uniform(jax.random.key(0, impl="rbg"), x.shape, F32), [LONG]),
]

MOVES = [
    Workload("upsample", lambda x: jnp.repeat(jnp.repeat(x, 2, 1), 2, 2), [IMAGES]),
    Workload("repeat", lambda x: jnp.repeat(x, 3), [LONG]),
    Workload("pixel shuffle", pixel_shuffle, [(4, 32, 48, 48)]),
    Workload("transpose f64", jnp.transpose, [SQUARE], F64),
    Workload("transpose bf16", jnp.transpose, [SQUARE], BF16),
    Workload("symmetrize", lambda x: x.T + x, [SQUARE]),
    Workload("channels first s8", lambda x: x.transpose(2, 0, 1).astype(F32) / 255, [(256, 256, 3)], S8),
    Workload("flip s8", jnp.fliplr, [SQUARE], S8),
    Workload("pairs of bf16", lambda x: x[::2] + x[1::2], [LONG], BF16),
    Workload("diagonal", lambda x: jnp.diag(x) + jnp.trace(x), [SQUARE]),
    Workload("take columns", lambda x, at: x[:, indices_below(512, at)], [SQUARE, (300,)]),
    Workload("add to columns", lambda x, at, u: x.at[:, indices_below(512, at)].add(u), [SQUARE, (100,), (512, 100)]),
    Workload("scatter max", lambda x: jnp.zeros(1000, F32).at[indices_below(1000, x)].max(x), [LONG]),
    Workload("scatter bf16", lambda x: jnp.zeros(LONG, BF16).at[jnp.arange(len(x)) * 3].add(x), [MEDIUM], BF16),
    Workload("segment max", lambda x, at: jax.ops.segment_max(x, indices_below(500, at), 500), [(20000, 24), (20000,)]),
    Workload("packbits", lambda x: jnp.packbits(x > 0), [LONG]),
]

ELEMENTWISE = [
    Workload("multiply and add s8", lambda a, b: a + b * a, [LONG] * 2, S8),
    Workload("where s16", lambda a, b: jnp.where(a > b, a, -b), [LONG] * 2, S16),
    Workload("polynomial", jnp.polyval, [(20,), MEDIUM], scale=0.3),
    Workload("complex power", lambda a, b: abs(lax.complex(a, b) ** 1.5), [MEDIUM] * 2),
    Workload("complex arcsine", lambda a, b: abs(jnp.arcsin(lax.complex(a, b))), [SHORT] * 2),
    Workload("floor division", lambda x: x // 7 + x % 13, [LONG], S32),
    Workload("upper triangle", jnp.triu, [SQUARE], BF16),
    Workload("i0e", jsp.special.i0e, [MEDIUM]),
    Workload("i1e", jsp.special.i1e, [MEDIUM]),
    Workload("gammainc", lambda a, x: jsp.special.gammainc(abs(a) + 0.5, abs(x)), [SHORT] * 2),
    Workload("polygamma", lambda x: jsp.special.polygamma(1, abs(x) + 1), [SHORT]),
    Workload("betainc", lambda x: jsp.special.betainc(F32(2), F32(3), jax.nn.sigmoid(x)), [SHORT]),
]

ASSORTED = LOOPS + NETWORKS + ALGEBRA + SIGNALS + STATISTICS + MOVES + ELEMENTWISE
