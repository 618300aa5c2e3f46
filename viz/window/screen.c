#include "window/screen.h"

#include "window/gl.h"

#include <GLFW/glfw3.h>

static GLFWmonitor *monitor_at(int x, int y) {
    int count = 0;
    GLFWmonitor **monitors = glfwGetMonitors(&count);
    for (int i = 0; i < count; i++) {
        const GLFWvidmode *mode = glfwGetVideoMode(monitors[i]);
        int left = 0, top = 0;
        glfwGetMonitorPos(monitors[i], &left, &top);
        if (mode && x >= left && x < left + mode->width && y >= top && y < top + mode->height) return monitors[i];
    }
    return glfwGetPrimaryMonitor();
}

bool hs_screen_fill(hs_screen *screen, GLFWwindow *window, bool wanted) {
    int *corner = screen->corner, *size = screen->size;
    if (wanted == screen->is_full) return wanted;
    if (!wanted) {
        glfwSetWindowMonitor(window, NULL, corner[0], corner[1], size[0], size[1], GLFW_DONT_CARE);
        return screen->is_full = false;
    }
    glfwGetWindowPos(window, &corner[0], &corner[1]);
    glfwGetWindowSize(window, &size[0], &size[1]);
    GLFWmonitor *monitor = monitor_at(corner[0] + size[0] / 2, corner[1] + size[1] / 2);
    const GLFWvidmode *mode = monitor ? glfwGetVideoMode(monitor) : NULL;
    if (mode) glfwSetWindowMonitor(window, monitor, 0, 0, mode->width, mode->height, mode->refreshRate);
    return screen->is_full = mode != NULL;
}
