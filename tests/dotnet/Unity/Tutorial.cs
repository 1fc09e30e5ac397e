#nullable disable
using System.Collections;
using Godot;
using GodotCoroutines;
using GodotCoroutines.Unity;

public class WaitForClicks : CustomYieldInstruction
{
    private readonly Tutorial tutorial;
    private readonly int wanted;

    public WaitForClicks(Tutorial tutorial, int wanted)
    {
        this.tutorial = tutorial;
        this.wanted = wanted;
    }

    public override bool keepWaiting
    {
        get { return tutorial.clicks < wanted; }
    }
}

public partial class Tutorial : Node
{
    public int clicks;
    public string hint;

    public void Start()
    {
        this.StartCoroutine(Teach());
    }

    IEnumerator Teach()
    {
        hint = "Click twice";
        yield return new WaitForClicks(this, 2);
        hint = "Once more";
        yield return new WaitUntil(() => clicks == 3);
        yield return new WaitWhile(() => clicks < 3);
        yield return new WaitForEndOfFrame();
        yield return new WaitForFixedUpdate();
        hint = "Well done";
        yield return new WaitForSecondsRealtime(0.01f);
        hint = "";
    }
}
