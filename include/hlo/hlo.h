/* libhlo evaluates XLA HLO and StableHLO graphs: read or build a module, prepare it once, run it many times. */
#ifndef HLO_HLO_H
#define HLO_HLO_H

#include <hlo/arrays.h>
#include <hlo/backend.h>
#include <hlo/base.h>
#include <hlo/builder.h>
#include <hlo/calls.h>
#include <hlo/devices.h>
#include <hlo/diff.h>
#include <hlo/explain.h>
#include <hlo/generate.h>
#include <hlo/image.h>
#include <hlo/judge.h>
#include <hlo/module.h>
#include <hlo/print.h>
#include <hlo/program.h>
#include <hlo/reduce.h>
#include <hlo/tensor.h>
#include <hlo/test_case.h>
#include <hlo/trace.h>

#endif
