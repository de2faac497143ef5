#include "sample/ring.h"
