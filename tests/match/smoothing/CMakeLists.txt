# Interpolation, prediction and all else that concerns how motion is sent and drawn.

sheaf_add_tests(smoothing LINK sheaf::testing)
