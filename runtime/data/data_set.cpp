#include "runtime/data/data_set.h"
