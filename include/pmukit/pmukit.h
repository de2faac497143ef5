/* pmukit: CPU performance counters, by name. */
#ifndef PMUKIT_PMUKIT_H
#define PMUKIT_PMUKIT_H

#include <pmukit/base.h>
#include <pmukit/catalog.h>
#include <pmukit/context.h>
#include <pmukit/count.h>
#include <pmukit/decode.h>
#include <pmukit/encode.h>
#include <pmukit/host.h>
#include <pmukit/list.h>
#include <pmukit/metric.h>
#include <pmukit/pack.h>
#include <pmukit/plan.h>
#include <pmukit/region.h>
#include <pmukit/sample.h>

#endif
