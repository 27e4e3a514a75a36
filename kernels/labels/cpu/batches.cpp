// Highway includes this file again for each instruction set, and picks one at run time.
#include "inkvis/labels/batches.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "inkvis/labels/cpu/batches.cpp"
#include <hwy/foreach_target.h>
// This one must come second.
#include <hwy/highway.h>

#include "inkvis/labels/cpu/pushing.hpp"
#include "inkvis/labels/cpu/weighing.hpp"

namespace inkvis::labelling::HWY_NAMESPACE {

BatchStages make_stages() { return {relax_and_weigh, weigh, weigh_listed, push, find_reach}; }

}  // namespace inkvis::labelling::HWY_NAMESPACE

#if HWY_ONCE
namespace inkvis::labelling {

HWY_EXPORT(make_stages);

BatchStages batch_stages() { return HWY_DYNAMIC_DISPATCH(make_stages)(); }

}  // namespace inkvis::labelling
#endif
