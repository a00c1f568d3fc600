#include "net/port.h"

#include <gio/gio.h>

bool wt_port_is_open(const char *url)
{
    g_autoptr(GSocketClient) client = g_socket_client_new();
    g_socket_client_set_enable_proxy(client, FALSE);
    g_socket_client_set_timeout(client, 1);
    g_autoptr(GSocketConnection) connection = g_socket_client_connect_to_uri(
        client, url, g_str_has_prefix(url, "https:") ? 443 : 80, NULL, NULL);
    return connection != NULL;
}
