/* pmukit: CPU performance counters, by name. */
#ifndef PMUKIT_PMUKIT_H
#define PMUKIT_PMUKIT_H

#include <pmukit/base.h>
#include <pmukit/catalog.h>
#include <pmukit/context.h>
#include <pmukit/encode.h>
#include <pmukit/plan.h>

#endif
