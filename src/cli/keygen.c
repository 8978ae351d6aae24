/* tablechat keygen: prints a new encryption key. */
#include "cli/command.h"

#include "base/crypto.h"

enum exit_status command_keygen(const struct invocation *invocation)
{
    unsigned char key[CRYPTO_KEY_SIZE];
    const char *text = crypto_random(key, sizeof key)
                           ? crypto_to_base64(invocation->arena, key, sizeof key)
                           : NULL;
    if (text == NULL)
        return command_refuse("could not make a random key");
    puts(text);
    return EXIT_DONE;
}
