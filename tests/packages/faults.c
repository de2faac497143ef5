/* A program whose page faults `pmukit profile` can give to a function by name. */
static volatile char pages[100][4096];

static void touch_pages(void)
{
    for (int i = 0; i < 100; i++)
        pages[i][0] = 1;
}

int main(void)
{
    touch_pages();
    return 0;
}
