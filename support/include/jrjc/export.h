#pragma once

/// Marks what libjrjc exports. Everything else in it is hidden.
#define JRJC_API __attribute__((visibility("default")))
