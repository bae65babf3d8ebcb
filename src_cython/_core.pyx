"""TakeForge's kernels, in one binary. They take whole takes, release the GIL, hold no state and check nothing."""

include "rotations.pyx"
include "euler.pyx"
include "kinematics.pyx"
include "filters.pyx"
include "numbers.pyx"
include "channels.pyx"
include "two_bone.pyx"
