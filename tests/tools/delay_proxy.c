/*
 * Stands in for a network: delay_proxy LISTEN_SOCKET SERVER_SOCKET MS
 * Whatever a client sends reaches the server MS milliseconds later. It runs until it is killed.
 */
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static int open_socket(const char *path, bool listening)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    const struct sockaddr *any = (const struct sockaddr *)&address;
    const int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    if (fd < 0 || (listening ? bind(fd, any, sizeof address) != 0 || listen(fd, SOMAXCONN) != 0
                             : connect(fd, any, sizeof address) != 0)) {
        perror(path);
        _exit(EXIT_FAILURE);
    }
    return fd;
}

static bool pass_on(int from, int to)
{
    static char bytes[1 << 18];
    const ssize_t length = read(from, bytes, sizeof bytes);
    return length > 0 && write(to, bytes, (size_t)length) == length;
}

static void relay(int client, int server, int delay_ms)
{
    struct pollfd ends[] = {{.fd = client, .events = POLLIN}, {.fd = server, .events = POLLIN}};
    while (poll(ends, 2, -1) > 0) {
        if (ends[0].revents != 0 && (poll(NULL, 0, delay_ms) != 0 || !pass_on(client, server)))
            return;
        if (ends[1].revents != 0 && !pass_on(server, client))
            return;
    }
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: delay_proxy LISTEN_SOCKET SERVER_SOCKET MS\n", stderr);
        return EXIT_FAILURE;
    }
    signal(SIGCHLD, SIG_IGN);
    const int listener = open_socket(argv[1], true);
    for (int client; (client = accept(listener, NULL, NULL)) >= 0; close(client)) {
        if (fork() == 0) {
            close(listener);
            relay(client, open_socket(argv[2], false), (int)strtol(argv[3], NULL, 10));
            _exit(EXIT_SUCCESS);
        }
    }
    return EXIT_FAILURE;
}
