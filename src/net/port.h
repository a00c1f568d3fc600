/* net/port.h: whether anything listens at a URL. It sends no request. Any thread. */
#pragma once
#include <stdbool.h>

bool wt_port_is_open(const char *url);
