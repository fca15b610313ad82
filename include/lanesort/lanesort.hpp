#pragma once

// The whole library but for the interop headers, cuda.hpp and opencl.hpp.

#include <lanesort/arithmetic.hpp>
#include <lanesort/array.hpp>
#include <lanesort/cumsum.hpp>
#include <lanesort/device.hpp>
#include <lanesort/error.hpp>
#include <lanesort/gather.hpp>
#include <lanesort/merge.hpp>
#include <lanesort/order_by.hpp>
#include <lanesort/per_lane.hpp>
#include <lanesort/quantile.hpp>
#include <lanesort/queue.hpp>
#include <lanesort/sample.hpp>
#include <lanesort/scalar.hpp>
#include <lanesort/searchsorted.hpp>
#include <lanesort/segmented_sort.hpp>
#include <lanesort/segments.hpp>
#include <lanesort/sort.hpp>
#include <lanesort/top_k.hpp>
#include <lanesort/unique.hpp>
#include <lanesort/view.hpp>
