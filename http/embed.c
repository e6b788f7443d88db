/* A build tool: writes the files that it is given as C, for assets.h. */
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    puts("#include \"http/routes/assets.h\"\n\nconst struct tl_asset TL_ASSETS[] = {");
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");
        const char *slash = strrchr(argv[i], '/');
        size_t length = 0;
        if (file == NULL) {
            perror(argv[i]);
            return 1;
        }
        printf("{\"%s\", (const unsigned char[]){", slash != NULL ? slash + 1 : argv[i]);
        for (int byte; (byte = getc(file)) != EOF; length++)
            printf("%d,%s", byte, byte == '\n' ? "\n" : "");
        printf("0}, %zu},\n", length);
        fclose(file);
    }
    return puts("{0}};") == EOF;
}
