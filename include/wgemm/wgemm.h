// All of wgemm. Without WebGPU, include plan.h and host.h instead.
#pragma once

#include "wgemm/host.h"
#include "wgemm/measure.h"
#include "wgemm/plan.h"
#include "wgemm/problem.h"
#include "wgemm/runtime.h"
#include "wgemm/tuning.h"
