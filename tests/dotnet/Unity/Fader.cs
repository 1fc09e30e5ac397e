#nullable disable
using System.Collections;
using Godot;
using GodotCoroutines;
using GodotCoroutines.Unity;

public partial class Fader : Node
{
    public float alpha = 1f;

    private IEnumerator fading;

    public void FadeByEnumerator()
    {
        fading = Fade(0.25f);
        this.StartCoroutine(fading);
    }

    public void StopByEnumerator()
    {
        this.StopCoroutine(fading);
    }

    public void FadeByName()
    {
        this.StartCoroutine("Fade", 0.125f);
    }

    public void StopByName()
    {
        this.StopCoroutine("Fade");
    }

    public void OnDisable()
    {
        this.StopAllCoroutines();
    }

    IEnumerator Fade(float step)
    {
        WaitForSeconds pause = new WaitForSeconds(.05f);
        while (true)
        {
            alpha -= step;
            if (alpha <= 0f)
            {
                yield break;
            }
            yield return pause;
        }
    }
}
