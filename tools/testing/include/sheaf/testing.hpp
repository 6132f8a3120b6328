#pragma once

/// A server and its clients in one process and on virtual time, for tests. It needs no particular test framework.

#include <sheaf/sheaf.hpp>
#include <sheaf/testing/match.hpp>
#include <sheaf/testing/simulation.hpp>
#include <sheaf/testing/transport_check.hpp>
