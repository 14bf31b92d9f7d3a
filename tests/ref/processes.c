/* Collectives, channels and shard_map. Each example also runs one step at a time. */
#include "support/evaluate.h"

#define ADD "add { a = s32[] parameter(0) b = s32[] parameter(1) ROOT c = s32[] add(a, b) }\n"

/* Process p, counted replica by replica, has x = {p + 1, 10 * (p + 1)}. The result lists every process's `r`. */
#define GRID(replicas, partitions, all, lines)                                                                \
    "HloModule m, replica_count=" #replicas ", num_partitions=" #partitions "\n" ADD "ENTRY e {\n"            \
    "ri = u32[] replica-id() pi = u32[] partition-id() n = u32[] constant(" #partitions ")\n"                 \
    "one = u32[] constant(1) base = u32[] multiply(ri, n) id = u32[] add(base, pi) up = u32[] add(id, one)\n" \
    "p = s32[] convert(up) pp = s32[2] broadcast(p), dimensions={} k = s32[2] constant({1, 10})\n"            \
    "x = s32[2] multiply(pp, k) t = token[] after-all()\n" lines "\n"                                         \
    "ROOT all = " all " all-gather(r), dimensions={0}, channel_id=99, use_global_device_ids=true }"
#define TWO(all, lines) GRID(2, 1, all, lines)
#define FOUR(lines) GRID(2, 2, "s32[8]", lines)
/* Makes `r` of both results in `u`, as the first less the second. */
#define BOTH(type)                                                                                      \
    "u0 = " type " get-tuple-element(u), index=0 u1 = " type " get-tuple-element(u), index=1 r = " type \
    " subtract(u0, u1)"

static const example collectives[] = {
    {FOUR("r = s32[2] all-reduce(x), replica_groups={{0,1}}, to_apply=add"), "4 40 6 60 4 40 6 60"},
    {FOUR("r = s32[2] all-reduce(x), replica_groups={{0},{1}}, channel_id=1, to_apply=add"), "3 30 3 30 7 70 7 70"},
    {FOUR("r = s32[2] all-reduce(x), replica_groups={{3,0,1},{2}}, channel_id=1, use_global_device_ids=true, "
          "to_apply=add"),
     "7 70 7 70 3 30 7 70"},
    {FOUR("r = s32[2] all-to-all(x), replica_groups={{1,0}}, channel_id=1, dimensions={0}"), "20 10 2 1 40 30 4 3"},
    {FOUR("r = s32[2] collective-permute(x), source_target_pairs={{0,1}}, channel_id=1"), "0 0 1 10 0 0 3 30"},
    {FOUR("r = s32[2] collective-broadcast(x), replica_groups={{1}}"), "0 0 0 0 3 30 4 40"},
    {TWO("s32[4]", "r = s32[2] collective-broadcast(x), replica_groups={{1,0}}"), "2 20 2 20"},
    {TWO("s32[2]", "r = s32[1] reduce-scatter(x), replica_groups={{1,0}}, dimensions={0}, to_apply=add"), "30 3"},
    {TWO("s32[4,2]", "c = s32[2,1] reshape(x) r = s32[2,2] all-gather(c), dimensions={1}"), "1 2 10 20 1 2 10 20"},
    {TWO("s32[4]", "y = s32[2] negate(x) u = (s32[2], s32[2]) all-to-all(x, y), replica_groups={{0,1}}\n"
                   "r = s32[2] get-tuple-element(u), index=1"),
     "2 20 -2 -20"},
    {TWO("s32[4]", "u = (s32[], s32[2]) all-reduce(p, x), to_apply=add r = s32[2] get-tuple-element(u), index=1"),
     "3 30 3 30"},
    {TWO("s32[6]", "o = s32[3] constant({7,7,7}) from = s32[2] constant({1,0}) ones = s32[2] constant({1,1})\n"
                   "r = s32[3] ragged-all-to-all(x, o, from, ones, pp, ones), replica_groups={{0,1}}"),
     "7 10 20 7 1 2"},
    {TWO("s32[4]", "r = s32[2] ragged-all-to-all(x, x, k, k, k, k), replica_groups={{0,1}}"), "!out of bounds"},
    /* Each process has two results. */
    {"HloModule m, replica_count=2 ENTRY e { id = u32[] replica-id() one = u32[1] reshape(id) "
     "all = u32[2] all-gather(one), dimensions={0} back = u32[2] reverse(all), dimensions={0} "
     "ROOT t = (u32[2], u32[2]) tuple(all, back) }",
     "0 1 | 1 0"},
    /* A ring: both receive, then send. */
    {TWO("s32[4]", "i = (s32[2], u32[], token[]) recv(t), channel_id=1, source_target_pairs={{0,1},{1,0}}\n"
                   "o = (s32[2], u32[], token[]) send(x, t), channel_id=1, source_target_pairs={{0,1},{1,0}}\n"
                   "d = (s32[2], token[]) recv-done(i), channel_id=1 r = s32[2] get-tuple-element(d), index=0"),
     "2 20 1 10"},
    {TWO("s32[4]", "i = (s32[2], u32[], token[]) recv(t), channel_id=1, source_target_pairs={{0,1}}\n"
                   "d = (s32[2], token[]) recv-done(i), channel_id=1 r = s32[2] get-tuple-element(d), index=0"),
     "!deadlock: process 0 waits at all_gather on line 10, process 1 waits at recv"},
    {TWO("s32[4]", "r = s32[2] all-reduce(x), replica_groups={{0}}, to_apply=add"), "!process 1 is in none"},
    {TWO("s32[4]", "r = s32[2] all-reduce(x), replica_groups={{0,0}}, to_apply=add"), "!0 is named twice"},
    {TWO("s32[6]", "r = s32[3] all-gather(x), dimensions={0}"), "!is not one s32[2] for each"},
    /* Without a declared grid, the groups imply one. */
    {"s32[] all-reduce(s32[] 5), replica_groups={{0,1,2}}, to_apply=add_s32", "15"},
    {"s32[] all-reduce(s32[] 5), to_apply=add_s32", "5"},
    {"bf16[] all-reduce(bf16[] 1.5), replica_groups={{0,1}}, to_apply=add", "3"},
    {"t = token[] after-all(); (f32[], token[]) infeed(t)", "!the host has given no infeed handler"},
    {FOUR("r = s32[2] collective-permute(x), source_target_pairs={{1,0}}"), "3 30 4 40 0 0 0 0"},
    {GRID(2, 2, "s32[16]",
          "r = s32[4] all-gather(x), replica_groups={{3,0},{1,2}}, dimensions={0}, channel_id=1, "
          "use_global_device_ids=true"),
     "4 40 1 10 2 20 3 30 2 20 3 30 4 40 1 10"},
    {GRID(2, 2, "s32[16]",
          "one_of = s32[1] reshape(p) r = s32[4] all-gather(one_of), replica_groups={{1,0}}, dimensions={0}, "
          "channel_id=1"),
     "3 1 4 2 3 1 4 2 3 1 4 2 3 1 4 2"},
    {GRID(3, 1, "s32[6]", "r = s32[2] collective-permute(x), source_target_pairs={{2,1},{1,0}}"), "2 20 3 30 0 0"},
    {TWO("s32[2]",
         "y = s32[2] negate(x) u = (s32[1], s32[1]) reduce-scatter(x, y), dimensions={0}, to_apply=add\n" BOTH(
             "s32[1]")),
     "6 60"},
    {TWO("s32[8]", "y = s32[2] negate(x) u = (s32[4], s32[4]) all-gather(x, y), dimensions={0}\n" BOTH("s32[4]")),
     "2 20 4 40 2 20 4 40"},
    {TWO("s32[4]", "r = s32[2] all-to-all(x), replica_groups={{0},{1}}, dimensions={0}"), "1 10 2 20"},
};

/* Each of two processes has the rows {p, 10 p} and {-p, -10 p}, and sends two slices of them to each. */
#define RAGGED(starts, sizes, places)                                                                               \
    TWO("s32[6,2]",                                                                                                 \
        "y = s32[2] negate(x) xy = s32[4] concatenate(x, y), dimensions={0} rows = s32[2,2] reshape(xy)\n"          \
        "o = s32[3,2] broadcast(p), dimensions={} a = s32[4] constant(" starts ") b = s32[4] constant(" sizes ")\n" \
        "c = s32[4] constant(" places ") r = s32[3,2] ragged-all-to-all(rows, o, a, b, c, b), replica_groups={{0,1}}")

/* Both processes write the same rows, and the later one wins. */
static const example ragged_exchanges[] = {
    {RAGGED("{1, 0, 0, 0}", "{1, 1, 2, 0}", "{0, 2, 1, 0}"), "-2 -20 1 1 2 20 | 2 2 2 20 -2 -20"},
    {RAGGED("{9, -1, 0, 0}", "{0, 0, 0, 0}", "{0, 0, 9, -1}"), "1 1 1 1 1 1 | 2 2 2 2 2 2"},
    {RAGGED("{1, 0, 0, 0}", "{2, 0, 0, 0}", "{0, 0, 0, 0}"), "!2 rows from row 1 to row 0 are out of bounds"},
    {RAGGED("{0, 0, 0, 0}", "{2, 0, 0, 0}", "{2, 0, 0, 0}"), "!out of bounds"},
    {RAGGED("{-1, 0, 0, 0}", "{1, 0, 0, 0}", "{0, 0, 0, 0}"), "!out of bounds"},
    {RAGGED("{0, 0, 0, 0}", "{1, 0, 0, 0}", "{-1, 0, 0, 0}"), "!out of bounds"},
    {RAGGED("{0, 0, 0, 0}", "{-1, 0, 0, 0}", "{0, 0, 0, 0}"), "!out of bounds"},
};

#define ON(channel, pairs) ", channel_id=" #channel ", source_target_pairs={" pairs "}\n"
#define SEND(value, type, channel, pairs) \
    "o" #channel " = (" type ", u32[], token[]) send(" value ", t)" ON(channel, pairs)
#define RECV(value, type, channel, pairs)                                                                     \
    "i" #channel " = (" type                                                                                  \
    ", u32[], token[]) recv(t)" ON(channel, pairs) "d" #channel " = (" type ", token[]) recv-done(i" #channel \
                                                   "), channel_id=" #channel " " value " = " type             \
                                                   " get-tuple-element(d" #channel "), index=0\n"
#define PASS(pairs) SEND("x", "s32[2]", 1, pairs) RECV("r", "s32[2]", 1, pairs)
/* Sends x between the first pairs, and then -x between the second. */
#define SEND_TWICE(first, second) \
    SEND("x", "s32[2]", 1, first) "y = s32[2] negate(x) again = (s32[2], u32[], token[]) send(y, t)" ON(1, second)
#define RING "{0,1},{1,0}"
#define SEND_THREE                                                                                          \
    "y = s32[2] negate(x) z = s32[2] add(x, x)\n" SEND("x", "s32[2]", 1, RING) SEND("y", "s32[2]", 2, RING) \
        SEND("z", "s32[2]", 3, RING)
#define TWO_PARTS "(s32[2], s32[2])"

static const example channels[] = {
    /* A process that is no target gets zeros. */
    {GRID(3, 1, "s32[6]", PASS("{2,1},{1,0}")), "2 20 3 30 0 0"},
    {GRID(3, 1, "s32[6]", PASS("{0,2}")), "0 0 0 0 1 10"},
    {FOUR(PASS("{1,0}")), "2 20 0 0 4 40 0 0"},
    /* On one channel, a recv takes only a message that is for its process, and that comes from its source. */
    {GRID(3, 1, "s32[6]", SEND_TWICE("{0,2}", "{0,1}") RECV("r", "s32[2]", 1, "{0,1}")), "0 0 -1 -10 0 0"},
    {GRID(3, 1, "s32[6]", SEND_TWICE("{0,2}", "{1,2}") RECV("r", "s32[2]", 1, "{1,2}")), "0 0 0 0 -2 -20"},
    /* Messages are taken from the middle, the end and the start of an outbox. */
    {TWO("s32[12]", SEND_THREE RECV("b", "s32[2]", 2, RING) RECV("c", "s32[2]", 3, RING)
                        RECV("a", "s32[2]", 1, RING) "r = s32[6] concatenate(a, b, c), dimensions={0}"),
     "2 20 -2 -20 4 40 | 1 10 -1 -10 2 20"},
    {TWO("s32[4]", "y = s32[2] negate(x) xy = " TWO_PARTS " tuple(x, y)\n" SEND("xy", TWO_PARTS, 1, RING)
                       RECV("u", TWO_PARTS, 1, RING) BOTH("s32[2]")),
     "4 40 2 20"},
    {TWO("s32[4]", SEND("p", "s32[]", 1, RING) RECV("r", "s32[2]", 1, RING)), "!on channel 1 has other types"},
    {TWO("s32[4]", "xy = " TWO_PARTS " tuple(x, x)\n" SEND("xy", TWO_PARTS, 1, RING) RECV("r", "s32[2]", 1, RING)),
     "!has other types"},
    /* In a loop, a process comes to its next send while its outbox is still full. Each swaps and doubles three times.
     */
    {"HloModule m, replica_count=2\n"
     "more { s = s32[] parameter(0) end = s32[] constant(8) ROOT c = pred[] compare(s, end), direction=LT }\n"
     "swap { s = s32[] parameter(0) t = token[] after-all()\n" SEND("s", "s32[]", 1, RING)
         RECV("got", "s32[]", 1,
              RING) "ROOT twice = s32[] add(got, got) }\n"
                    "ENTRY e { one = s32[] constant(1) ROOT r = s32[] while(one), condition=more, body=swap }",
     "8"},
};

#define I8 "tensor<i8>"
#define I32 "tensor<i32>"
#define TOKEN "!stablehlo.token"
#define SUM "({ ^b(%l: " I32 ", %r: " I32 "): %s = stablehlo.add %l, %r : " I32 " stablehlo.return %s : " I32 " })"
#define GROUPS "replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>"
#define FUNCTION(name, body) "func.func @" name "(%x: " I8 ") -> " I32 " { " body " return %y : " I32 " }\n"
#define WIDEN "%w = stablehlo.convert %x : (" I8 ") -> " I32 " "
#define REDUCE "%y = \"stablehlo.all_reduce\"(%x) " SUM " {" GROUPS "} : (" I8 ") -> " I32
#define REDUCE_IN(groups)                                                                                              \
    WIDEN "%y = \"stablehlo.all_reduce\"(%w) " SUM " {replica_groups = dense<[" groups "]> : tensor<1x2xi64>} : (" I32 \
          ") -> " I32
#define ROOTED(op, region, root)                                                                              \
    WIDEN "%k = stablehlo.constant dense<" root "> : tensor<1xi32> %y = \"stablehlo." op "\"(%w, %k) " region \
          " {" GROUPS ", has_dynamic_root} : (" I32 ", tensor<1xi32>) -> " I32
#define SEND_TO(target)                                                                                     \
    WIDEN "%t = stablehlo.after_all : " TOKEN                                                               \
          " %u = \"stablehlo.send\"(%w, %t) {channel_handle = #stablehlo.channel_handle<handle = 1, "       \
          "type = 1>, source_target_pairs = dense<[[0, " target "]]> : tensor<1x2xi64>} : (" I32 ", " TOKEN \
          ") -> " TOKEN " %y = stablehlo.negate %w : " I32
#define INFEED \
    "%t = stablehlo.after_all : " TOKEN " %y, %u = \"stablehlo.infeed\"(%t) : (" TOKEN ") -> (" I32 ", " TOKEN ")"
#define ITEM(name, type) \
    "func.func @" name "() -> " type " { %c = stablehlo.constant dense<7> : " type " return %c : " type " }"
#define PAIR(first, second, more)                                                                               \
    FUNCTION("f", first)                                                                                        \
    FUNCTION("g", second)                                                                                       \
    ITEM("wide", I32)                                                                                           \
    ITEM("narrow", I8)                                                                                          \
    "func.func @main() -> (" I32 ", " I32 ") {\n"                                                               \
    "%a = stablehlo.constant dense<100> : " I8 " %b = stablehlo.constant dense<101> : " I8 "\n"                 \
    "%r:2 = \"interpreter.run_parallel\"(%a, %b) {programs = [[@f], [@g]]" more "} : (" I8 ", " I8 ") -> (" I32 \
    ", " I32 ") return %r#0, %r#1 : " I32 ", " I32 " }"

static const example teams[] = {
    {PAIR(REDUCE, REDUCE, ""), "201 201"},
    {PAIR(ROOTED("collective_broadcast", "", "1"), ROOTED("collective_broadcast", "", "1"), ""), "101 101"},
    {PAIR(ROOTED("collective_reduce", SUM, "1"), ROOTED("collective_reduce", SUM, "1"), ""), "0 201"},
    {PAIR(ROOTED("collective_reduce", SUM, "2"), ROOTED("collective_reduce", SUM, "2"), ""), "!root 2 lies outside"},
    {PAIR(REDUCE, ROOTED("collective_broadcast", "", "1"), ""),
     "!process 0 waits at all_reduce on line 1, process 1 waits at collective_broadcast on line 2"},
    {PAIR(REDUCE, "%y = stablehlo.constant dense<0> : " I32, ""), "!process 1 has ended"},
    {PAIR(INFEED, INFEED, ", infeed = [@wide, @wide]"), "7 7"},
    {PAIR(INFEED, INFEED, ", infeed = [@wide]"), "!the infeed queue is empty"},
    {PAIR(INFEED, INFEED, ", infeed = [@wide, @narrow]"), "!has other types"},
    {PAIR(ROOTED("collective_reduce", SUM, "0"), ROOTED("collective_reduce", SUM, "0"), ""), "201 0"},
    {PAIR(ROOTED("collective_reduce", SUM, "-1"), ROOTED("collective_reduce", SUM, "-1"), ""), "!root -1 lies outside"},
    {PAIR(REDUCE_IN("[2, 0]"), REDUCE_IN("[2, 0]"), ""), "!the id 2 lies outside the grid"},
    {PAIR(REDUCE_IN("[0, 2]"), REDUCE_IN("[0, 2]"), ""), "!the id 2 lies outside the grid"},
    {PAIR(SEND_TO("1"), SEND_TO("1"), ""), "-100 -101"},
    {PAIR(SEND_TO("2"), SEND_TO("2"), ""), "!the id 2 lies outside the grid"},
    /* Two instructions are one collective only if their attributes and their types are the same. */
    {PAIR(REDUCE_IN("[1, 0]"), REDUCE_IN("[1, 0]"), ""), "201 201"},
    {PAIR(REDUCE_IN("[0, 1]"), REDUCE_IN("[1, 0]"), ""), "!deadlock"},
};

/* Adds 10 * partition_id to each tile of {0, 1, 2, 3}. */
#define MAP(header, enter, leave)                                                                          \
    "HloModule m" header "\nENTRY e { x = s32[4] iota(), iota_dimension=0\n" enter "\n"                    \
    "id = u32[] partition-id() p = s32[] convert(id) pp = s32[1] reshape(p) ten = s32[1] constant({10})\n" \
    "tag = s32[1] multiply(pp, ten) y = s32[1] add(tile, tag)\nROOT r = s32[4] custom-call(y), " leave " }"
#define GSPMD(sharding)                                                                  \
    MAP("",                                                                              \
        "s = s32[4] custom-call(x), custom_call_target=\"Sharding\", sharding=" sharding \
        " tile = s32[1] custom-call(s), custom_call_target=\"SPMDFullToShardShape\"",    \
        "custom_call_target=\"SPMDShardToFullShape\", sharding=" sharding)
#define SHARDINGS(which, sharding)                                                                    \
    "frontend_attributes={xla.sdy." which "_shardings=\"#sdy.sharding_per_value<[<" sharding ">]>\"," \
    "xla.sdy.manual_axes=\"#sdy<manual_axes{\\\"x\\\", \\\"y\\\"}>\"}"
#define SHARDY(sharding)                                                                                               \
    MAP(", frontend_attributes={xla.sdy.meshes={m2 = #sdy.mesh<[]>, m = #sdy.mesh<[\"x\"=2, \"y\"=2]>}}",              \
        "tile = s32[1] custom-call(x), custom_call_target=\"xla.sdy.GlobalToLocalShape\", " SHARDINGS("in", sharding), \
        "custom_call_target=\"xla.sdy.LocalToGlobalShape\", " SHARDINGS("out", sharding))
#define UNREDUCED(axes)                                                                                         \
    "module { sdy.mesh @m = <[\"x\"=2, \"y\"=2]> func.func @main() -> tensor<2xui32> {\n"                       \
    "%x = stablehlo.constant dense<[10, 20]> : tensor<2xui32>\n"                                                \
    "%r = sdy.manual_computation(%x) in_shardings=[<@m, [{\"y\"}], unreduced=" axes ">]\n"                      \
    "out_shardings=[<@m, [{\"y\"}], unreduced=" axes ">] manual_axes={\"x\", \"y\"} (%a: tensor<1xui32>) {\n"   \
    "%p = stablehlo.partition_id : tensor<ui32> %q = stablehlo.reshape %p : (tensor<ui32>) -> tensor<1xui32>\n" \
    "%c = stablehlo.add %a, %q : tensor<1xui32> sdy.return %c : tensor<1xui32> } : (tensor<2xui32>) -> "        \
    "tensor<2xui32> return %r : tensor<2xui32> } }"
#define YX "[{\\\"y\\\", \\\"x\\\", ?}]"

static const example shard_maps[] = {
    {GSPMD("{devices=[4]<=[4]}"), "0 11 22 33"},
    {GSPMD("{devices=[4]<=[2,2]T(1,0)}"), "0 21 12 33"},
    {GSPMD("{devices=[4]3,2,1,0}"), "30 21 12 3"},
    {MAP("",
         "s = s32[4] copy(x), sharding={devices=[4]3,2,1,0} tile = s32[1] custom-call(s), "
         "custom_call_target=\"SPMDFullToShardShape\"",
         "custom_call_target=\"SPMDShardToFullShape\", sharding={devices=[4]<=[4]}"),
     "3 12 21 30"},
    {GSPMD("{devices=[4]<=[8]}"), "!its sharding is malformed"},
    {GSPMD("{devices=[3]<=[3]}"), "!cannot be split among 3 devices"},
    {GSPMD("{replicated}"), "!its sharding gives s32[4], but s32[1] is declared"},
    /* Only the first of the two axes is manual. */
    {"HloModule m, num_partitions=4 ENTRY e { x = u32[2,2] constant({{1, 2}, {3, 4}})\n"
     "s = u32[2,2] custom-call(x), custom_call_target=\"Sharding\", sharding={devices=[2,2]<=[4]}\n"
     "t = u32[1,2] custom-call(s), custom_call_target=\"SPMDFullToShardShape\",\n"
     "sharding={devices=[1,2,2]<=[2,2]T(1,0) last_tile_dims={manual}}\n"
     "u = u32[1,2] collective-permute(t), source_target_pairs={{0,2},{1,3}}, channel_id=1\n"
     "ROOT r = u32[2,2] custom-call(u), custom_call_target=\"SPMDShardToFullShape\", sharding={devices=[2,2]<=[4]} }",
     "0 0 1 2"},
    {SHARDY("@m, " YX), "0 21 12 33"},
    {SHARDY("mesh<[\\\"x\\\"=2, \\\"y\\\"=2], device_ids=[3, 2, 1, 0]>, " YX), "30 11 22 3"},
    {SHARDY("@other, " YX), "!do not define @other"},
    {SHARDY("@m, [{}], unreduced=max{\\\"x\\\"}"), "!its sharding is malformed"},
    /* Each of the two devices along x adds its id to its term. */
    {UNREDUCED("{\"x\"}"), "12 24"},
    {UNREDUCED("min{\"x\"}"), "!must be a sum"},
    {"sdy.mesh @m = <[\"x\"=2, \"y\"=2]>\n"
     "func.func @main() -> tensor<2x2xui32> {\n"
     "%x = stablehlo.constant dense<[[10, 20], [30, 40]]> : tensor<2x2xui32>\n"
     "%r = sdy.manual_computation(%x) in_shardings=[<@m, [{}, {\"x\"}]>] out_shardings=[<@m, [{}, {\"x\"}]>]\n"
     "manual_axes={\"x\"} (%a: tensor<2x1xui32>) {\n"
     "%s = sdy.manual_computation(%a) in_shardings=[<@m, [{\"y\"}, {}]>] out_shardings=[<@m, [{\"y\"}, {}]>]\n"
     "manual_axes={\"y\"} (%b: tensor<1x1xui32>) {\n"
     "%p = stablehlo.partition_id : tensor<ui32> %q = stablehlo.reshape %p : (tensor<ui32>) -> tensor<1x1xui32>\n"
     "%c = stablehlo.add %b, %q : tensor<1x1xui32> sdy.return %c : tensor<1x1xui32>\n"
     "} : (tensor<2x1xui32>) -> tensor<2x1xui32> sdy.return %s : tensor<2x1xui32>\n"
     "} : (tensor<2x2xui32>) -> tensor<2x2xui32> return %r : tensor<2x2xui32> }",
     "10 22 31 43"},
};

#define WHOLE_AND_IN_STEPS(table)                                                                       \
    START_TEST(table##_test)                                                                            \
    {                                                                                                   \
        check_example(&table[_i], NULL);                                                                \
        check_example(&table[_i], &(hlo_run_options){.size = sizeof(hlo_run_options), .max_steps = 1}); \
    }                                                                                                   \
    END_TEST

WHOLE_AND_IN_STEPS(collectives)
WHOLE_AND_IN_STEPS(ragged_exchanges)
WHOLE_AND_IN_STEPS(channels)
WHOLE_AND_IN_STEPS(teams)
WHOLE_AND_IN_STEPS(shard_maps)

TESTS(processes)
{
    ADD_TABLE_TEST(tc, collectives_test, collectives);
    ADD_TABLE_TEST(tc, ragged_exchanges_test, ragged_exchanges);
    ADD_TABLE_TEST(tc, channels_test, channels);
    ADD_TABLE_TEST(tc, teams_test, teams);
    ADD_TABLE_TEST(tc, shard_maps_test, shard_maps);
}
