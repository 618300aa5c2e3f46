#include "window/gl.h"

const char HS_GL_WHOLE_VIEWPORT[] =
    "void main() {\n"
    "    gl_Position = vec4(4 * (gl_VertexID & 1) - 1, 2 * (gl_VertexID & 2) - 1, 0, 1);\n"
    "}\n";

static void attach(GLuint program, GLenum kind, const char *constants, const char *source) {
    const char *const parts[] = {"#version 330 core\n", constants, source};
    const GLuint shader = glCreateShader(kind);
    glShaderSource(shader, 3, parts, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

hs_status hs_gl_program(const char *constants, const char *vertex, const char *fragment, GLuint *program,
                        hs_error *error) {
    *program = glCreateProgram();
    attach(*program, GL_VERTEX_SHADER, constants, vertex);
    attach(*program, GL_FRAGMENT_SHADER, constants, fragment);
    glLinkProgram(*program);
    GLint linked = GL_FALSE;
    glGetProgramiv(*program, GL_LINK_STATUS, &linked);
    if (linked) return HS_OK;
    char log[HS_MESSAGE_SIZE / 2] = "";
    glGetProgramInfoLog(*program, sizeof log, NULL, log);
    return HS_FAIL(error, "OpenGL cannot build a shader: %s", log);
}

GLuint hs_gl_texture(bool smooth) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, smooth ? GL_LINEAR : GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, smooth ? GL_LINEAR : GL_NEAREST);
    return texture;
}

void hs_gl_bind(GLuint program, int unit, const char *name, GLuint texture) {
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(GL_TEXTURE_2D, texture);
    glUniform1i(glGetUniformLocation(program, name), unit);
}

hs_status hs_gl_check(const char *doing, hs_error *error) {
    const GLenum code = glGetError();
    if (code == GL_NO_ERROR) return HS_OK;
    return HS_FAIL(error, "OpenGL failed while %s, with error 0x%04x%s", doing, code,
                   code == GL_OUT_OF_MEMORY ? " (out of memory)" : "");
}
