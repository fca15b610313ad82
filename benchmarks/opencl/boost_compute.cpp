#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/algorithm/sort_by_key.hpp>
#include <lanesort/opencl.hpp>

#include "benchmarks/peers.hpp"

namespace lanesort::bench {

namespace compute = boost::compute;

peer_call boost_compute_sort(const queue& q, const sort_operands& o) {
  const bool pairs = !o.values.empty();
  if (o.keys.dtype() != dtype::uint32 || (pairs && size_of(o.values.dtype()) != sizeof(cl_uint))) return {};
  const auto run = [=] {
    compute::command_queue commands(opencl_queue(q));
    const auto keys = compute::make_buffer_iterator<cl_uint>(compute::buffer(opencl_buffer(o.keys_out)));
    if (pairs) {
      const compute::buffer values(opencl_buffer(o.values_out));
      compute::sort_by_key(keys, keys + o.keys.size(), compute::make_buffer_iterator<cl_uint>(values),
                           commands);
    } else {
      compute::sort(keys, keys + o.keys.size(), commands);
    }
  };
  const auto restore = [=] {
    copy(q, o.keys, o.keys_out);
    if (pairs) copy(q, o.values, o.values_out);
  };
  return {run, restore};
}

}  // namespace lanesort::bench
